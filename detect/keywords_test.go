package detect

import (
	"slices"
	"testing"
)

func TestKeywords(t *testing.T) {
	d := Keywords(Custom, "words", []string{"Acme", "acme labs", " ", "", "ΟΔΟΣ", "Müller", "C++", "机密", "극비", "nora", "Ｘ９"})
	for text, want := range map[string][]string{
		"ACME, acme's and acme_db":        {"ACME", "acme", "acme"},
		"acmes macme acme2 acmé":          nil,
		"Acme\r\n  Labs and acme labsx":   {"Acme\r\n  Labs", "acme"},
		"οδος MÜLLER Müllerin":            {"οδος", "MÜLLER"},
		"c++17 but not abc++":             {"c++"},
		"这是机密文件和acme公司 극비입니다":             {"机密", "acme", "극비"},
		"ａｃｍｅ, ac\u200bme, x9":            {"ａｃｍｅ", "ac\u200bme", "x9"},
		`"a\nacme \u673a\u5bc6" C:\nora\`: {"acme", `\u673a\u5bc6`, "nora"},
	} {
		if got := values(t, d, text, Custom); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
