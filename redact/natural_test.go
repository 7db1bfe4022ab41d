package redact

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

func naturalVault() *Vault { return NewNaturalVault([]byte("key"), "") }

var tagged = regexp.MustCompile(`<([A-Z_]+) ([^>]*)>`)

// hide redacts a text in which the findings are written as <KIND value>.
func hide(v *Vault, source string) (text, hidden string) {
	var findings []detect.Finding
	at := 0
	for _, m := range tagged.FindAllStringSubmatchIndex(source, -1) {
		text += source[at:m[0]]
		findings = append(findings, detect.Finding{Kind: detect.Kind(source[m[2]:m[3]]), Start: len(text), End: len(text) + m[5] - m[4]})
		text, at = text+source[m[4]:m[5]], m[1]
	}
	text += source[at:]
	return text, v.Redact(text, findings)
}

func standIn(v *Vault, kind detect.Kind, value string) string {
	return v.Redact(value, []detect.Finding{{Kind: kind, End: len(value)}})
}

// Users' search indexes hold these. A release that changes one breaks them.
func TestStandInsStayTheSameInEveryRelease(t *testing.T) {
	for source, want := range map[string]string{
		"<PERSON Margaret Okafor>, <PERSON John Smith>, <PERSON J.R. O'Brien>, <PERSON Jan Kowalski>": "Silamelise Norkokis, Wiledrick Favedez, Goshaberg Rulvenov, Silanimar Sombupurski",
		"<PERSON Иван Петрович Сидоров>, <PERSON Ольге Шевченко>":                                     "Зарелтан Борилтович Керертов, Варевдике Далосденко",
		"<PERSON 王小明>、<PERSON 田中花子>、<PERSON マイケル>、<PERSON 이지은>":                                       "邳骁韬、鶉野山婧茵、ドルモンダー、육하엘",
		"<PERSON فاطمة الخطيب>, <PERSON राहुल शर्मा>":                                                 "شهامية النرونون, वरनेंद्र बरलिया",
		"<EMAIL margaret.okafor87@acme.com>":                                                          "silamelise.norkokis793@gilezer.example",
		"<PHONE +1 (415) 555-2671>, <PHONE 0151 23456789>":                                            "+1 (462) 404-4658, 0155 29133111",
		"<ADDRESS 221B Baker Street, London>; <ADDRESS Hauptstraße 5>":                                "1111R Gazuberg Street, Kovawan; Tongunovstraße 1170J",
		"<DOB March 14th, 1987>; <DOB 1990-02-28>":                                                    "March 16th, 1987; 1990-02-25",
	} {
		v := naturalVault()
		text, hidden := hide(v, source)
		if hidden != want || v.Restore(hidden) != text {
			t.Errorf("%q: %q,", source, hidden)
		}
	}
}

func TestEachPartOfANameHasOneStandInInAnyCaseAndPlace(t *testing.T) {
	parts := strings.Fields(standIn(naturalVault(), detect.Person, "Margaret Okafor"))
	given, family := parts[0], parts[1]
	for source, want := range map[string]string{
		"<PERSON Okafor, Margaret>":                           family + ", " + given,
		"<PERSON OKAFOR>":                                     strings.ToUpper(family),
		"<PERSON margaret>":                                   strings.ToLower(given),
		"<PERSON Dr. Okafor's> desk":                          "Dr. " + family + "'s desk",
		"<PERSON Okafor>s Tisch":                              family + "s Tisch",
		"<PERSON Okafor> in /home/okafor":                     family + " in /home/" + strings.ToLower(family),
		"<PERSON Margaret Okafor> reads of Margaret Thatcher": given + " " + family + " reads of Margaret Thatcher",
	} {
		if _, got := hide(naturalVault(), source); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
	if got := standIn(naturalVault(), detect.Email, "margaret.okafor@acme.com"); !regexp.MustCompile(`^` + strings.ToLower(given+`\.`+family) + `@[a-z]+\.example$`).MatchString(got) {
		t.Errorf("the email became %s", got)
	}
	if name, mailbox := standIn(naturalVault(), detect.Person, "O'Brien"), standIn(naturalVault(), detect.Email, "obrien@acme.com"); !strings.HasPrefix(mailbox, strings.ToLower(name)+"@") {
		t.Errorf("%s got the email %s", name, mailbox)
	}
	if other := standIn(NewNaturalVault([]byte("key"), "other"), detect.Person, "Okafor"); other == family {
		t.Errorf("two scopes share the stand-in %s", other)
	}
}

func TestAStandInKeepsItsScriptAndGender(t *testing.T) {
	for name, script := range map[string]*unicode.RangeTable{
		"Мария Кузнецова": unicode.Cyrillic, "王小明": unicode.Han, "田中太郎": unicode.Han, "김민수": unicode.Hangul,
		"أحمد الخطيب": unicode.Arabic, "प्रिया वर्मा": unicode.Devanagari, "ジョンソン": unicode.Katakana, "Şükrü Öztürk": unicode.Latin,
	} {
		got := standIn(naturalVault(), detect.Person, name)
		if got == name || strings.ContainsFunc(got, func(r rune) bool { return !unicode.Is(script, r) && r != ' ' && r != 'ー' }) {
			t.Errorf("%s became %s", name, got)
		}
	}
	feminine := regexp.MustCompile(`(e|ith|eth|lyn|een|bel)$`)
	for name, isWoman := range map[string]bool{"Margaret": true, "Priya": true, "Agnieszka": true, "Zoë": true, "John": false, "José": false, "Mehmet": false} {
		if got := standIn(naturalVault(), detect.Person, name); feminine.MatchString(got) != isWoman {
			t.Errorf("%s became %s", name, got)
		}
	}
}

// A model that rewrites the value does the same to the stand-in.
func TestAValueIsRestoredAsTheModelRewroteIt(t *testing.T) {
	reformat := func(from, to string) func(string) string {
		return func(s string) string {
			date, _ := time.Parse(from, s)
			return date.Format(to)
		}
	}
	replace := func(pattern, with string) func(string) string {
		return func(s string) string { return regexp.MustCompile(pattern).ReplaceAllString(s, with) }
	}
	for _, c := range []struct {
		kind    detect.Kind
		value   string
		rewrite func(string) string
	}{
		{detect.Person, "Margaret Okafor", replace(`(\S+) (\S+)`, "Dear $1, Ms $2's ${1}_$2.pdf $1$2 $1%20$2 ${2}s")},
		{detect.Person, "Ronald McDonald", strings.ToUpper},
		{detect.Person, "José García", strings.ToLower},
		{detect.Person, "Zbigniew Nowak", replace(`(\S+) (\S+)`, "${1}owi ${2}owi, ${1}a ${2}a")},
		{detect.Person, "Kovács Virtanen", replace(`(\S+) (\S+)`, "${1}nak, ${1}tól, ${1}né, ${2}lle")},
		{detect.Person, "العتيبي", replace(`^ا(.*)`, "ل$1 وا$1")},
		{detect.Person, "देशपांडे", replace(`$`, "जी")},
		{detect.Person, "Kowalski", replace(`i$`, "iego")},
		{detect.Person, "Иван Петров", replace(`(\S+) (\S+)`, "${1}ом ${2}ым, ${2}у")},
		{detect.Person, "Марии Ивановне Смирновой", replace(`(\S+)и (\S+)е (\S+)ой`, "${1}я ${2}а ${3}у")},
		{detect.Person, "王小明", replace(`^(.)(..)$`, "${1}先生您好，${2}说${1}${2}来了")},
		{detect.Person, "王小明", replace(`^(.)(..)$`, `{"last":"$1","first":"$2"} 小${1}说，${1}律师`)},
		{detect.Person, "김민수", replace(`^(.)(..)$`, `{"last":"$1","first":"$2"} $1 $2, 고객${1}${2}님`)},
		{detect.Person, "Okafor", replace(`(.+)`, "و$1 ${1}ом")},
		{detect.DOB, "14031987", reformat("02012006", "01022006; 2006. március 2.; the 2th day of January, 2006")},
		{detect.Person, "김민수", replace(`^(.)(..)$`, "$1 과장님, ${2}는")},
		{detect.Email, "m.okafor87@Acme.com", replace(`(.*)@(.*)`, "mailto:$1%40$2 at $2")},
		{detect.Phone, "+1 (415) 555-2671", replace(`[^+\d]`, "")},
		{detect.Phone, "+44 7911 123456", replace(`(\d+) (\d+)$`, "$1\u202f$2, 0$1\u2010$2, 0$1\u2009$2")},
		{detect.DOB, "14 March 1987", reformat("2 January 2006", "2\u202fJanuary\u202f2006; 2006\u201301\u201302; **January 2**, 2006; January the 2th, 2006")},
		{detect.Phone, "0151 23456789", replace(`^0(\d+) (\d{4})`, "+49 $1 $2 ")},
		{detect.Phone, "1-415-555-2671", replace(`^1-(\d+)-`, "($1) ")},
		{detect.Address, "221B Baker Street, London NW1 6XE", replace(`(\S+) (.*), (\S+) (.*)`, `{"no":"$1","street":"$2","city":"$3","zip":"$4"}`)},
		{detect.DOB, "March 14, 1987", reformat("January 2, 2006", "2006-01-02T15:04:05Z")},
		{detect.DOB, "14/03/1987", reformat("02/01/2006", "01/02/2006, 2 Jan 2006, 20060102, 02.01.06, 02-Jan-06")},
		{detect.DOB, "03.04.1987", reformat("02.01.2006", "2. April 2006; 2 de abril de 2006; 2006年1月2日; 2 апреля 2006 года; 2006-01-02")},
	} {
		v := naturalVault()
		hidden := standIn(v, c.kind, c.value)
		if got, want := v.Restore(c.rewrite(hidden)), c.rewrite(c.value); got != want || Mentions(hidden) {
			t.Errorf("%s: %q came back as %q, want %q", c.value, c.rewrite(hidden), got, want)
		}
		// What was restored comes back as history, where no detector need find it.
		history := c.rewrite(c.value)
		passages := []Passage{{Text: c.value, Findings: []detect.Finding{{Kind: c.kind, End: len(c.value)}}}, {Text: history, Order: 1, ByModel: true}}
		next := naturalVault()
		var findings []detect.Finding
		for _, m := range next.Survey(passages)[1] {
			findings = append(findings, m.Finding)
		}
		again := next.Redact(history, findings)
		if next.Restore(again) != history || c.kind != detect.Email && c.kind != detect.Address && again != c.rewrite(hidden) {
			t.Errorf("%s: the history went out as %q, and the model had written %q", c.value, again, c.rewrite(hidden))
		}
	}
}

func TestAnApostropheLeavesNoPartOfANameBehind(t *testing.T) {
	for name, kept := range map[string]string{
		"Dell'Acqua": "", "De’Andre": "", "Ka'iulani": "", "ISMA'IL": "", "O'Brien's": "'s", "Yılmaz'ın": "'ın", "AYŞE'DEN": "'DEN", "Harry'ego": "'ego",
	} {
		v := naturalVault()
		hidden := standIn(v, detect.Person, name)
		if !regexp.MustCompile(`^\pL+`+kept+`$`).MatchString(hidden) || v.Restore(hidden) != name {
			t.Errorf("%s became %s", name, hidden)
		}
	}
}

// No detector finds anything in the later text. The words in braces must be hidden, and no others.
func TestWhichLaterWordsCountAsPartsOfAValue(t *testing.T) {
	for _, c := range []struct {
		kind         detect.Kind
		value, later string
		byModel      bool
	}{
		{detect.Person, "Mark Brown", `{Mark} has paid. Name: {Brown}. "a": "{Mark}" {BROWN}. Mark the box, and I mark it brown.`, true},
		{detect.Person, "Mark Brown", "See {mark}_{brown}.pdf and {BROWN}, {MARK}. Mark has a brown dog.", false},
		{detect.Person, "José O'Brien", `f('{O\'Brien}', "{Jos\u00e9}", "caf\u00e9", "C:\tmp\{obrien}")`, true},
		{detect.Person, "Иван Петров", `"a": "{\u041f\u0435\u0442\u0440\u043e\u0432\u0443}"`, false},
		{detect.Person, "April Brown", "Please ask {Brown} to pay in April, as The Big Brown Book says of the Brown Bear.", false},
		{detect.Person, "April King", "Did {King} call? Tell {April} about {KING}'s order of 3 April. THE KING IS DEAD, says KING_SIZE.", false},
		{detect.Person, "B. Okafor", "We need a plan B. for that", false},
		{detect.Person, "Єва Гречко", "Хай {Єва} знає", false},
		{detect.Person, "高明", "告诉{高}先生，提高老师的收入", false},
		{detect.Person, "Jürgen Größl", "{GRÖSSL}, {Groessl}, {juergen}, {Ju\u0308rgen}", false},
		{detect.Person, "Margaret Okafor", "Logins: {mokafor}, {margaretokafor}, {Margaret}{Okafor}, smokafor", false},
		{detect.Person, "Nguyễn Thị Thanh", "Chị {Thanh} đã thanh toán. /home/{thanh}", false},
		{detect.Person, "Kovács Çağlayan", "{Kovácsnak}, {Çağlayanlar}", false},
		{detect.Person, "सुनीता देशपांडे", "{देशपांडेजी} आएंगे", false},
		{detect.Person, "خالد العتيبي", "أرسل لل{عتيبي} وال{عتيبي}", false},
		{detect.Person, "박지원", "{지원}이는 지원금과 지원서를 받았고, {지원}씨께서도 {지원}입니다. 기술지원", false},
		{detect.Person, "이민정", "{이민정}님, {이민정}환불, 이민정책", true},
		{detect.Person, "Γιώργος Παπαδόπουλος", "Ο {Παπαδόπουλος} τηλεφώνησε", false},
		{detect.Person, "山田さくら", "{山田}さんと{さくら}ちゃん", false},
		{detect.Person, "Li Wu", "{Li} is here.", true},
		{detect.Person, "Michael A. Jordan", "{Michael} {Jordan} has paid, not Michael Jackson.", true},
		{detect.Address, "221B Church Lane, Reading RG1 6XE", "No: {221B}\nCity: {Reading}\nCode: {6XE}\nReading files is slow.", true},
		{detect.Address, "Bahnhofstrasse 17, 8001 Zürich", "{Bahnhofstrasse} {17}; PLZ {8001}; in 17 Tagen", true},
		{detect.Person, "ジョン・リン", "{ジョン}さん、{ジョン}{リン}様、バージョンとプリンターとリンゴ", false},
		{detect.Person, "سامر علي", "و{سامر} ثم ل{سامر}، هذا يتسامر والسعر الفعلي", true},
	} {
		later := strings.NewReplacer("{", "", "}", "").Replace(c.later)
		passages := []Passage{{Text: c.value, Findings: []detect.Finding{{Kind: c.kind, End: len(c.value)}}}, {Text: later, Order: 1, ByModel: c.byModel}}
		got, at := "", 0
		for _, m := range naturalVault().Survey(passages)[1] {
			got, at = got+later[at:m.Start]+"{"+later[m.Start:m.End]+"}", m.End
		}
		if got += later[at:]; got != c.later {
			t.Errorf("after %s:\n got %s\nwant %s", c.value, got, c.later)
		}
	}
}

func TestEachSpellingOfANameKeepsItsStandInAndComesBackAsItWas(t *testing.T) {
	unaccented := func(text string) string {
		return strings.ToLower(regexp.MustCompile(`\pM`).ReplaceAllString(norm.NFD.String(text), ""))
	}
	for _, pair := range [][2]string{
		{"Núñez", "Nuñez"}, {"Müller", "Mueller"}, {"Größl", "GROESSL"}, {"José", "Jose\u0301"}, {"O'Connor", "O’Connor"},
		{"McDonald", "Mcdonald"}, {"Воробьёва", "Воробьева"}, {"أحمد", "احمد"},
	} {
		alone := standIn(naturalVault(), detect.Person, pair[1])
		v := naturalVault()
		text, hidden := hide(v, fmt.Sprintf("<PERSON %s> <PERSON %s>", pair[0], pair[1]))
		if unaccented(hidden) != unaccented(alone+" "+alone) || Mentions(hidden) || v.Restore(hidden) != text {
			t.Errorf("%s became %s, and %s alone %s", text, hidden, pair[1], alone)
		}
	}
	if standIn(naturalVault(), detect.Person, "Michael") == standIn(naturalVault(), detect.Person, "Michal") {
		t.Error("two names share a stand-in")
	}
}

func TestOrdinalsFollowTheDay(t *testing.T) {
	for day := 1; day <= 31; day++ {
		ending := map[int]string{1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}[day]
		if ending == "" {
			ending = "th"
		}
		v, actual := naturalVault(), time.Date(1987, 3, day, 0, 0, 0, 0, time.UTC)
		written := fmt.Sprintf("%d%s of March 1987", day, ending)
		hidden := standIn(v, detect.DOB, written)
		moved, err := time.Parse(time.DateOnly, standIn(v, detect.DOB, actual.Format(time.DateOnly)))
		if by := moved.Sub(actual).Abs(); err != nil || by == 0 || by > 10*24*time.Hour || v.Restore(hidden) != written || !strings.HasPrefix(hidden, fmt.Sprint(moved.Day())) {
			t.Errorf("%s became %s and %s: %v", written, hidden, moved, err)
		}
	}
}

func TestAMarkerIsUsedWhereAStandInCouldNotBeRestored(t *testing.T) {
	for why, source := range map[string]string{
		"a secret":               "<SECRET sk-live-abcdefgh>",
		"a card":                 "<CARD 4111 1111 1111 1111>",
		"day or month first":     "<DOB 03/04/1987>",
		"a baby":                 "<DOB 2026-03-14>",
		"a short number":         "<PHONE 555-2671>",
		"a vowel comes and goes": "<PERSON Павел>",
		"another script":         "<PERSON Γιώργος>",
		"glued to a word":        "my<PERSON anna>file",
		"an escape":              `<PERSON Jos\u00e9>`,
		"a second spelling":      "<EMAIL mueller@acme.com> or <EMAIL muller@acme.com>",
	} {
		v := naturalVault()
		if text, hidden := hide(v, source); !Mentions(hidden) || v.Restore(hidden) != text {
			t.Errorf("%s: %s became %s", why, source, hidden)
		}
	}
}

func TestAStandInNeverEqualsOtherText(t *testing.T) {
	for kind, value := range map[detect.Kind]string{detect.Person: "Okafor", detect.Phone: "415-555-2671", detect.DOB: "1987-03-14"} {
		same := standIn(naturalVault(), kind, value)
		v := naturalVault()
		text, hidden := hide(v, fmt.Sprintf("<%s %s> and %s", kind, value, same))
		if !strings.HasPrefix(hidden, markerStart) || !strings.HasSuffix(hidden, "] and "+same) || v.Restore(hidden) != text {
			t.Errorf("in one message: %s", hidden)
		}
		// The earlier turn must go out as it did before, so the later text gives way.
		v = naturalVault()
		_, first := hide(v, fmt.Sprintf("<%s %s>", kind, value))
		if _, later := hide(v, same); first != same || !strings.HasPrefix(later, markerStart) || v.Restore(first+" "+later) != value+" "+same {
			t.Errorf("in a later message: %s, then %s", first, later)
		}
	}
}

var samples = map[detect.Kind][]string{
	detect.Person: {
		"Margaret Okafor", "OKAFOR", "margaret", "J.R. Henderson", "Seán O'Brien-Walsh", "Ahmet Yılmaz'ın", "YILMAZ", "Jan van der Berg", "Kowalskiego", "Nováková",
		"Иван Петров", "Петровым", "МАРИЯ", "Ольге", "王小明", "小明", "张", "田中 太郎", "김민수", "マイケル", "أحمد الخطيب", "राहुल शर्मा", "Nguyễn Văn Hùng", "Will", "A",
		"Müller", "Mueller", "Mu\u0308ller", "MÜLLER", "Weiß", "Воробьёва", "Воробьева", "احمد", "지원", "山田さくら",
	},
	detect.Email:   {"margaret.okafor@acme.com", "Okafor87@ACME.com", "123456@qq.com", "иван@почта.рф", "a+b_c@x.co.uk"},
	detect.Phone:   {"+1 (415) 555-2671", "4155552671", "0151/23456789", "+44 (0)20 7946 0958", "8 (916) 123-45-67"},
	detect.Address: {"221B Baker Street,\nLondon NW1 6XE", "Hauptstraße 5, 10115 Berlin", "ул. Ленина, д. 5, кв. 12", "北京市朝阳区建国路88号"},
	detect.DOB:     {"1987-03-14", "March 3rd, 1987", "14.03.87", "1er mars 1990", "1987年3月8日", "19870315"},
	detect.Secret:  {"sk-live-abcdefgh"},
}

var fillers = []string{" ", " ", ", ", ". ", "\n", `\n`, `\`, `"`, "'s ", "s", "a", "先生", "-", "_", "@", "7", "1987", "March", "[", "r", "é", "😀", "(", "/", "\u0301", "이", "금", "님", "小", "*"}

func drawText(t *rapid.T, fillers []string) (text string, findings []detect.Finding) {
	kinds := []detect.Kind{detect.Person, detect.Person, detect.Email, detect.Phone, detect.Address, detect.DOB, detect.Secret}
	for range rapid.IntRange(1, 6).Draw(t, "values") {
		kind := rapid.SampledFrom(kinds).Draw(t, "kind")
		value := rapid.SampledFrom(samples[kind]).Draw(t, "value")
		text += strings.Join(rapid.SliceOfN(rapid.SampledFrom(fillers), 0, 3).Draw(t, "before"), "")
		switch rapid.IntRange(0, 7).Draw(t, "role") {
		case 0: // text that happens to be its stand-in
			text += standIn(naturalVault(), kind, value)
		default:
			findings = append(findings, detect.Finding{Kind: kind, Start: len(text), End: len(text) + len(value)})
			text += value
		}
	}
	return text + rapid.SampledFrom(fillers).Draw(t, "after"), findings
}

func TestRestoreUndoesStandInsUnderEveryChunking(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, findings := drawText(t, fillers)
		v := naturalVault()
		hidden := v.Redact(text, findings)
		size := func() int { return rapid.IntRange(1, 12).Draw(t, "size") }
		if got := inPieces(Restorer{Vault: v}, hidden, size); got != text || hidden != text && !v.MayRestore(hidden, false) {
			t.Fatalf("%q went out as %q and came back as %q", text, hidden, got)
		}
		for _, source := range []string{jsonscan.Quote(hidden), onlyASCII(jsonscan.Quote(hidden))} {
			var got string
			restored := inPieces(Restorer{Vault: v, JSON: true}, source, size)
			if err := json.Unmarshal([]byte(restored), &got); err != nil || got != text || hidden != text && !v.MayRestore(source, true) {
				t.Fatalf("%q went out as %s and came back as %s: %v", text, source, restored, err)
			}
		}
	})
}

func TestNoRealValueLeaves(t *testing.T) {
	telling := regexp.MustCompile(`(?i)margaret|okafor|henderson|brien|walsh|y[ıi]lmaz|kowal|novák|петров|мари[яи]|小明|田中|민수|マイケル|أحمد|राहुल|nguyễn|acme|123456|` +
		`555\D*2671|23456789|7946|123-45|baker|london|haupt|10115|ленин|朝阳|sk-live`)
	rapid.Check(t, func(t *rapid.T) {
		text, findings := drawText(t, fillers)
		if hidden := naturalVault().Redact(text, findings); telling.MatchString(hidden) {
			t.Fatalf("%q went out as %q", text, hidden)
		}
	})
}

func TestAnAnswersUnrelatedWordsNeverChange(t *testing.T) {
	words := strings.Fields(`Elizabeth Margaret Okafor the 12 1987 March 14 2026-03-14 415 3.14159 100000 4821 example.com London Петров 先生 提高总体 김 과장님 \n \u00e9`)
	rapid.Check(t, func(t *rapid.T) {
		text, findings := drawText(t, []string{"; "})
		v := naturalVault()
		v.Redact(text, findings)
		answer := rapid.SliceOfN(rapid.SampledFrom(words), 1, 20).Draw(t, "words")
		// Nor does a longer word that has a stand-in in it.
		for _, e := range v.Entries() {
			if last := strings.Fields(e.Marker); e.Kind == detect.Person && e.IsStandIn() && regexp.MustCompile(`^[A-Z][a-z]+$`).MatchString(last[len(last)-1]) {
				answer = append(answer, last[len(last)-1]+"shire", "un"+strings.ToLower(last[len(last)-1]))
			}
		}
		if want := strings.Join(answer, "; "); v.Restore(want) != want {
			t.Fatalf("after %q, %q became %q", text, want, v.Restore(want))
		}
	})
}

func TestATableOfBirthDatesLeavesAnAnswersDatesAlone(t *testing.T) {
	var table, answer strings.Builder
	for day := time.Date(1950, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() < 2000; day = day.AddDate(0, 0, 1) {
		if day.YearDay()%7 == 0 {
			fmt.Fprintf(&table, "<DOB %s>\n", day.Format(time.DateOnly))
		} else if day.Year() > 1952 { // the first rows do get stand-ins
			answer.WriteString(day.Format("January 2, 2006; "))
		}
	}
	v := naturalVault()
	text, hidden := hide(v, table.String())
	if v.Restore(hidden) != text || v.Restore(answer.String()) != answer.String() {
		t.Error("the table was not restored, or an unrelated date was changed")
	}
}

func TestAKoreanStandInStartsNoCommonWord(t *testing.T) {
	const answer = "유람선을 탔다. 두 고객님과 새로 온 고객, 형님"
	for i := range 1000 {
		v := NewNaturalVault([]byte(fmt.Sprint(i)), "")
		if hidden := standIn(v, detect.Person, "김지은"); v.Restore(answer) != answer {
			t.Fatalf("after %s, the answer became %s", hidden, v.Restore(answer))
		}
	}
}

func TestAKoreanStandInIsRestoredOnlyBeforeASuffix(t *testing.T) {
	v := naturalVault()
	answer := strings.ReplaceAll("@는, @에게도, @씨환불, @입니다. #광장", "@", standIn(v, detect.Person, "민수"))
	longer := standIn(v, detect.Person, "민수") + "광장"
	if got, want := v.Restore(strings.Replace(answer, "#광장", longer, 1)), "민수는, 민수에게도, 민수씨환불, 민수입니다. "+longer; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNoStandInIsAWordOrAKnownName(t *testing.T) {
	for i := range 3000 {
		v := NewNaturalVault([]byte(fmt.Sprint(i)), "")
		for word := range strings.FieldsSeq(standIn(v, detect.Person, "Margaret John Okafor Петров Мария 小明 田中 민수 أحمد राहुल マイケル")) {
			if detect.Ordinary(word) || Mentions(word) {
				t.Errorf("key %d made %s", i, word)
			}
		}
	}
}

func TestAnArchiveRestoresEarlierStandIns(t *testing.T) {
	var archive Archive
	first := naturalVault()
	text, hidden := hide(first, "<PERSON Margaret Okafor>, <DOB 1987-03-14>, <PHONE 415-555-2671>, <CARD 4111 1111 1111 1111>")
	archive.KeepAll(first)
	next := naturalVault()
	archive.Lend(next)
	if got := inPieces(Restorer{Vault: next}, hidden, func() int { return 3 }); got != text {
		t.Errorf("got %q", got)
	}
}
