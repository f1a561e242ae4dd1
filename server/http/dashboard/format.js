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

/** The day of an ISO time, in UTC. */
export function day(time) {
  return time ? time.slice(0, 10) : "–";
}

const CONTROLS = /[\p{Cc}\p{Bidi_Control}\u2028\u2029\ufeff]/gu;

/** Writes controls and direction marks as escapes, as the commands do. */
export function printable(text) {
  return text.replace(CONTROLS, (control) => {
    const hex = control.charCodeAt(0).toString(16);
    return control < "\x80" ? `\\x${hex.padStart(2, "0")}` : `\\u${hex.padStart(4, "0")}`;
  });
}

export function capitalised(text) {
  return text[0].toUpperCase() + text.slice(1);
}
