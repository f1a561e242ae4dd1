#include "common/text.h"

#include <gtest/gtest.h>

namespace hailstone {
namespace {

TEST(Text, StaysText) {
  EXPECT_EQ(Printable("a\x1b[2J\r\xC2\x9B\xE2\x80\xAE\xE2\x80\xAC\xFF\xC0\x80 Žofie 数"),
            R"(a\x1b[2J\x0d\u009b\u202e\u202c\xff\xc0\x80 Žofie 数)");
  EXPECT_EQ(JsonString("\\\x7f\xED\xA0\x80"), R"("\\\u007f���")");
  EXPECT_EQ(JsonString("é\n\x1b\xC2\x9B\xE2\x80\xA8"), R"("é\n\u001b\u009b\u2028")");
  EXPECT_EQ(CsvField(" @SUM(1)"), " '@SUM(1)");
  EXPECT_EQ(CsvField("a;-1;\"+2"), "\"a;'-1;\"\"'+2\"");
  EXPECT_EQ(CsvField("gpu-1"), "gpu-1");
}

TEST(Text, KnowsUtf8) {
  for (const char* text : {"", "lab", "Žofie 数 😀"}) EXPECT_TRUE(IsUtf8(text)) << text;
  for (const char* text : {"\xFF", "a\xC3", "\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80"}) {
    EXPECT_FALSE(IsUtf8(text)) << Printable(text);
  }
  EXPECT_FALSE(IsUtf8(std::string_view("a\0\xFF", 3)));
}

TEST(Text, NamesThatReadAlikeFoldAlike) {
  for (const char* name : {"lab", "Lab", "lab ", "\u00a0LAB\t", "ｌａｂ", "la\u200bb", "l\u00adab",
                           "\U0001D40Bab", "lab\u2028", "\u3164lab\ufe0f"}) {
    EXPECT_EQ(FoldedName(name), "lab") << name;
  }
  EXPECT_EQ(FoldedName("Big \u3000\u200b\tLab"), "big lab");
  EXPECT_EQ(FoldedName("Z\u030cofie Straße"), FoldedName("ŽOFIE STRASSE"));
  EXPECT_EQ(FoldedName(" \u200b"), "");
  EXPECT_EQ(FoldedName({}), "");
  EXPECT_NE(FoldedName("la b"), "lab");
  EXPECT_NE(FoldedName("láb"), "lab");
  EXPECT_NE(FoldedName("\xFF"), FoldedName("\xFE"));
}

TEST(Text, TakesTheColumnsOfATerminal) {
  EXPECT_EQ(DisplayWidth("gpu-1"), 5);
  EXPECT_EQ(DisplayWidth("数学"), 4);
  EXPECT_EQ(DisplayWidth("Z\u030cofie"), 5);
}

}  // namespace
}  // namespace hailstone
