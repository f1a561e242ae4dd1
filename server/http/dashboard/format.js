const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";

export function powerOfTen(exponent) {
  return `10${[...String(exponent)].map((digit) => SUPERSCRIPTS[digit]).join("")}`;
}

/** Three significant digits: 812, or 3.14×10¹³. */
export function rounded(value) {
  const number = Number(value);
  if (number < 1e6) return number.toLocaleString("en", { maximumFractionDigits: 0 });
  const [mantissa, exponent] = number.toExponential(2).split("e+");
  return `${Number(mantissa)}×${powerOfTen(exponent)}`;
}

/** Every digit, in groups. */
export function exact(digits) {
  return BigInt(digits).toLocaleString("en");
}

/** Rounded down, so that 100% means all. */
export function percent(share) {
  return `${Math.floor(1000 * share + 1e-9) / 10}%`;
}

export function duration(seconds) {
  const whole = Math.max(Math.round(seconds), 0);
  const part = (size, modulus = Infinity) => Math.floor(whole / size) % modulus;
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${part(60)} min ${whole % 60} s`;
  if (whole < 86400) return `${part(3600)} h ${part(60, 60)} min`;
  if (whole < 2 * 365 * 86400) return `${part(86400)} d ${part(3600, 24)} h`;
  return `${rounded(whole / (365.25 * 86400))} years`;
}

export function counted(count, noun) {
  return `${exact(count)} ${noun}${count === 1 ? "" : "s"}`;
}
