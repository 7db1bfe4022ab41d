package detect

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	_ "github.com/sluice-proxy/sluice/internal/seeded"
)

// byModels returns what the trained models add to the rules' findings.
func byModels(text string) []Finding {
	found, err := Builtin().Detect(context.Background(), text)
	if err != nil {
		panic(err)
	}
	return slices.DeleteFunc(found, func(f Finding) bool { return f.Rule != taggerRule && f.Rule != documentRule })
}

// learnedCases returns the texts of testdata/learned.txt by heading.
func learnedCases(t testing.TB) map[string][]string {
	t.Helper()
	data, err := os.ReadFile("testdata/learned.txt")
	if err != nil {
		t.Fatal(err)
	}
	cases, heading := map[string][]string{}, ""
	for line := range strings.Lines(string(data)) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case line[0] == '[' && !strings.Contains(line, " "):
			heading = strings.Trim(line, "[]")
		default:
			cases[heading] = append(cases[heading], strings.ReplaceAll(line, `\n`, "\n"))
		}
	}
	return cases
}

var labelledValue = regexp.MustCompile(`«(.*?)»|‹((?s).*?)›`)

// unlabel returns the text without its labels, and the values that they marked.
func unlabel(labelled string) (text string, values []Finding) {
	for {
		m := labelledValue.FindStringSubmatchIndex(labelled)
		if m == nil {
			return text + labelled, values
		}
		kind, value := Person, m[2:4]
		if m[2] < 0 {
			kind, value = Address, m[4:6]
		}
		text += labelled[:m[0]]
		values = append(values, Finding{Kind: kind, Start: len(text), End: len(text) + value[1] - value[0], Rule: "tagger"})
		text, labelled = text+labelled[value[0]:value[1]], labelled[m[1]:]
	}
}

// The models are statistical, so a retrained one may miss other texts of the set, but no more of them.
func TestLearnedOnUnseenTexts(t *testing.T) {
	for heading, texts := range learnedCases(t) {
		var wrong []string
		total := 0
		for _, labelled := range texts {
			text, values := unlabel(labelled)
			found := byModels(text)
			total += max(len(values), 1)
			for _, v := range values {
				if !slices.ContainsFunc(found, func(f Finding) bool { return f.Start <= v.Start && v.End <= f.End }) {
					wrong = append(wrong, text[v.Start:v.End])
				}
			}
			isKind := func(f Finding) bool { return f.Kind == Kind(heading) }
			if heading == "none" && len(found) > 0 || heading != "none" && heading != "values" && !slices.ContainsFunc(found, isKind) {
				wrong = append(wrong, text)
			}
		}
		t.Logf("%s: %d of %d wrong: %q", heading, len(wrong), total, wrong)
		if len(wrong) > max(total/10, 1) {
			t.Errorf("%s: too many are wrong", heading)
		}
	}
}

func TestLearnedFindsExactlyTheValues(t *testing.T) {
	for _, labelled := range []string{
		"My name is «Priya Raman» and I live at ‹42 Elm Street, Springfield, IL 62704›.",
		"hi, my name is «tomasz kowalczyk» and i need help",
		"Best regards,\r\n«Siobhán O'Connor»\r\n",
		`"customer": "«Kenji Watanabe»"`,
		"我叫«王小明»，住在‹北京市朝阳区建国路88号›。",
		"Who was Albert Einstein?",
		"Dear [REDACTED:PERSON:maria], thanks for the note.",
		"func (m *Martin) Jones(sarah_connor string) { return anna.smith }",
		"",
		"Die Schuhe in Größe 42 sind zu klein, ich möchte Größe 43.",
		"Bitte schreib an Frau «Annegret Oberholzer».",
		"Напиши письмо «Ольге Смирновой», она живёт на ‹ул. Ленина, д. 14, кв. 7›.",
		"Summarize «Nora Vega» features.",
		"Scrivi a «Gianluca Ferraresi».",
		"«김서연»님에게 이메일을 써 주세요.",
	} {
		text, want := unlabel(labelled)
		if got := byModels(text); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", labelled, got, want)
		}
	}
}

func TestSpansEndWithTheirValues(t *testing.T) {
	for _, labelled := range []string{
		"Send it to «Maria Gonzalez». «Peter Lindqvist» has the key.",
		"Ich wohne in der ‹Lindenallee 8, 50968 Köln›. Bitte schick es dorthin.",
		"«Maria Gonzalez»\t«Peter Lindqvist»\n«Priya Raman»",
		`["«Maria Gonzalez»","«Peter Lindqvist»"]`,
		"Ship to ‹18 Harbour Road›, +44 113 496 0123, today.",
		"«Maria Gonzalez» maria.gonzalez@example.com",
	} {
		if text, want := unlabel(labelled); !slices.Equal(byModels(text), want) {
			t.Errorf("%q: found %v", labelled, byModels(text))
		}
	}
}

// Whatever the network makes of a jumble, these hold.
func TestNoSpanCrossesASentenceOrAnotherFinding(t *testing.T) {
	piece := rapid.SampledFrom([]string{
		"Maria ", "Gonzalez", "Gonzalez. ", "18 Harbour Road", ", ", " ", "! ", "? ", "。", "\n\n", "王小明", "Leeds LS1 4AB ",
		"ana@example.com ", "+44 113 496 0123 ", "[REDACTED:PERSON:maria] ", "ул. Ленина, д. 14",
	})
	forbidden := regexp.MustCompile(`Gonzalez\. +[A-Z]|[!?。@\[]|\n\n|REDACTED`)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		all, _ := Builtin().Detect(context.Background(), text)
		for _, f := range all {
			overlaps := func(g Finding) bool { return g != f && g.Rule != documentRule && g.Start < f.End && f.Start < g.End }
			if f.Rule == taggerRule && (forbidden.MatchString(text[f.Start:f.End]) || slices.ContainsFunc(all, overlaps)) {
				t.Fatalf("%q is one of %v", text[f.Start:f.End], all)
			}
		}
	})
}

func TestNamesAndAddressesAmongMachineText(t *testing.T) {
	for _, labelled := range []string{
		"The MIT License (MIT)\n\nCopyright (c) 2013 «Mitchell Hashimoto»\n\nPermission is hereby granted, free of charge",
		"Author: «Peter Jackson» <pj@example.com>",
		"3fa9c1e2 («Chase Moore» 2024-01-02 10:00:00 +0100 12) x := 1",
		"// «Priya» wrote this",
		"Co-Authored-By: Claude Opus 5.6 <noreply@anthropic.com>",
		"Co-Authored-By: Claude Sonnet 6 <noreply@anthropic.com>",
		"Otherwise it switches the session to Claude Opus. It can be toggled.",
		"Co-Authored-By: Claude Haiku 5.5 <noreply@anthropic.com>",
		"Co-Authored-By: «Claude Moreau» <claude@example.com>",
		"// A Conn is a generic network connection.\n// Conn returns it.\n// Lock locks m.\n// Rand is a source.",
		"// Len returns zero on a nil pointer.\nfunc Len[K comparable](m *Map[K]) int",
		"{\n  \"name\": \"undici\",\n  \"version\": \"6.21.0\"\n}",
		"00000100  45 88 7a 36 47 a5 08 0d  92 42 5b c2 81 c0 be 97  |E.z6G....B[.....|\n" +
			"00000110  79 98 40 fb 4f 6d 14 fd  2b 13 8b c2 a5 2e 67 d8  |y.@.Om..+.....g.|",
		`{"Key":"billing/fc44e741-325f-42cb-b060-adca65d93475.json"}`,
		"The room is 138 sq ft and a car goes 28 miles per hour.",
	} {
		if text, want := unlabel(labelled); !slices.Equal(byModels(text), want) {
			t.Errorf("%q: found %v", labelled, byModels(text))
		}
	}
}

func TestMedicalTermsMakeOnlySomebodysRecord(t *testing.T) {
	const (
		history = "A 52-year-old man is brought to the emergency department with chest pain. He has a history of diabetes " +
			"and hypertension and takes metformin 500 mg. Blood pressure is 150/90."
		options = " Which of the following is the best next step?\nA. Wait\nB. An ECG\nC. Aspirin\nD. Surgery"
	)
	for text, want := range map[string]bool{
		history:                           true,
		history + options:                 false,
		"My father: " + history + options: true,
		history + " Plan:\nA. ECG\nB. Aspirin\nC. Rest\nD. Review":                                                       true,
		"BP 150/95, HBA1C 9.1, DX: T2DM":                                                                                 true,
		"pt had a stroke, dx last week, rx aspirin 75 mg daily":                                                          true,
		"MOVL\t-8(SI)(BX*1), DX\nMOVL\t-4(SI)(BX*1), BP\nMOVL\tAX, (DI)\nMOVL\tDX, -8(DI)(BX*1)\nMOVL\tBP, -4(DI)(BX*1)": false,
		`<rect x="5" rx="9" stroke="currentColor"/><ellipse rx="3" style="stroke:#000;stroke-width:1"/>`:                 false,
		"A missing case is the same as true.\n\tif t.Timeout > 0 {\nThe order must be consistent with the one before,\n\tif n == 1 {\n\tdr.Lock()\n// done is a check before the write": false,
		"0    0.0    -0.0    0.0    // negative zero\n\t}\npt.Move\n\tdefer dr.Unlock()\n// Kind returns a type for [Rows.Scan].\n}":                                                    false,
		"// " + history + "\nif err := save(note); err != nil {\n}":                                                                                                                     true,
		"ctx.stroke(); const dx = x2 - x1, pt = points[i];":                                                                                                                             false,
	} {
		if got := slices.ContainsFunc(byModels(text), func(f Finding) bool { return f.Kind == Medical }); got != want {
			t.Errorf("%q: MEDICAL is %v", text, got)
		}
	}
}

// A long text is read in windows; nothing may be lost or doubled at their borders.
func TestLearnedInLongText(t *testing.T) {
	const paragraph = "The build passed on the second try. Please send it to «Maria Gonzalez» at ‹18 Harbour Road, Leeds LS1 4AB›.\n\n"
	text, want := unlabel(strings.Repeat(paragraph, 1000))
	if got := byModels(text); !slices.Equal(got, want) {
		t.Errorf("got %d findings, want %d", len(got), len(want))
	}
}

func TestLearnedFindsDocumentInsideLongText(t *testing.T) {
	prose := strings.Repeat("The river bends twice before it reaches the old mill, and the path follows it. ", 400)
	const slip = "Pay period: May 2025\nGross pay: 4,200.00\nIncome tax: 630.00\nPension: 210.00\nNet pay: 3,360.00\n"
	got := byModels(prose + slip + prose)
	if len(got) != 1 || got[0].Kind != Payroll || got[0].Start > len(prose) || got[0].End < len(prose+slip) || got[0].End-got[0].Start > 1000 {
		t.Errorf("got %v, want one PAYROLL passage around %d", got, len(prose))
	}
}

func TestLearnedSpansAreWellFormed(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"Dear ", "Anna ", "Smith", "12 ", "Oak Road", ", ", "\n", "王", "伟", "路8号", "net pay 1,200.00 ", "diagnosed with asthma ",
	}))
	rapid.Check(t, func(t *rapid.T) {
		text, start := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), ""), 0
		for _, f := range byModels(text) {
			if f.Start < start || f.End <= f.Start || !utf8.ValidString(text[f.Start:f.End]) {
				t.Fatalf("bad finding %v", f)
			}
			start = f.Start
		}
	})
}

func TestOrdinary(t *testing.T) {
	for want, values := range map[bool][]string{
		true:  {"Will", "Mark", "Rose", "BILL", "Grace", "postgres", "admin", "Password", "root", "高兴", "sunshine"},
		false: {"John", "Smith", "Priya", "Kowalczyk", "Will Turner", "hunter2", "admin!", "王小明", ""},
	} {
		for _, value := range values {
			if Ordinary(value) != want {
				t.Errorf("Ordinary(%q) = %v", value, !want)
			}
		}
	}
}

func BenchmarkLearned(b *testing.B) {
	read := func(path string) string {
		data, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		return string(data)
	}
	prose := read("../docs/detection-models.md")
	values, _ := unlabel(strings.Join(learnedCases(b)["values"], "\n"))
	for _, c := range []struct{ name, text string }{
		{"prompt", prose[:1024]},
		{"prose", strings.Repeat(prose, 20)},
		{"code", strings.Repeat(read("internal/words/token.go")+read("internal/nn/nn.go"), 20)},
		{"values", strings.Repeat(values, 50)},
		{"German", strings.Repeat("Bitte schreib an Annegret Oberholzer, dass die Rechnung seit Montag offen ist. ", 2000)},
		{"Chinese", strings.Repeat("请告诉王小明，周五的会议改到下午三点，地点不变。", 2000)},
		{"hostile/names", strings.Repeat("Anna ", 50000)},
		{"hostile/addresses", strings.Repeat("1 Oak St ", 30000)},
		{"hostile/terms", strings.Repeat("net pay 1 asthma ", 15000)},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(len(c.text)))
			b.ReportAllocs()
			for b.Loop() {
				learned(c.text)
			}
		})
	}
}

func TestRunningTextWithoutCapitalsIsNoName(t *testing.T) {
	for _, labelled := range []string{
		"मुझे एक कविता लिखकर दो जो बारिश के बारे में हो", "富士山の高さは？", "给这张表加一列", "«田中太郎»さんにメールを書いてください",
		"My name is «محمد الخطيب» and I need a letter", "我叫«高峰»，是«王芳»的同事",
	} {
		if text, want := unlabel(labelled); !slices.Equal(byModels(text), want) {
			t.Errorf("%s: found %v", labelled, byModels(text))
		}
	}
}
