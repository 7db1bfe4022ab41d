package rules

import (
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/detect/internal/plain"
)

func decodeAndScan(text string) []Match {
	decoded, _ := plain.Decode(text)
	matches, _ := Scan(decoded.Text)
	return matches
}

func bench(b *testing.B, name, text string) {
	b.Run(name, func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		b.ReportAllocs()
		for b.Loop() {
			decodeAndScan(text)
		}
	})
}

func TestCleanTextAllocatesNothing(t *testing.T) {
	text := "On 2024-01-15 we met at 10:30 about the key points.\nfunc parseRequestHeader(token string) { password := os.Getenv(name); return 1048576 }"
	// Under the race detector the pool drops a scanner now and then, which the average rounds away.
	if n := testing.AllocsPerRun(100, func() { decodeAndScan(text) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkOrdinary(b *testing.B) {
	for name, file := range map[string]string{"prose": "testdata/Isaac.Newton-Opticks.txt", "code": "net/http/server.go"} {
		text, err := os.ReadFile(filepath.Join(build.Default.GOROOT, "src", file))
		if err != nil {
			b.Skip("Go's sources are not here")
		}
		bench(b, name, string(text))
	}
	bench(b, "log", strings.Repeat("2026-01-02T10:00:00.123Z INFO 10.0.3.17 GET /v1/items/48213 status=200 bytes=5120 trace=4bf92f3577b34da6\n", 1000))
	bench(b, "chinese", strings.Repeat("请帮我把这段话翻译成英文，并且保持原来的语气。", 1000))
	for name, sentence := range map[string]string{
		"german":   "Bitte übersetze diesen Absatz ins Englische und behalte den ursprünglichen Ton bei. ",
		"russian":  "Пожалуйста, переведи этот абзац на английский и сохрани исходный тон. ",
		"arabic":   "من فضلك ترجم هذه الفقرة إلى الإنجليزية وحافظ على النبرة الأصلية. ",
		"hindi":    "कृपया इस अनुच्छेद का अंग्रेज़ी में अनुवाद करें और मूल लहजा बनाए रखें। ",
		"japanese": "この段落を英語に翻訳して、元のニュアンスを保ってください。",
		"korean":   "이 문단을 영어로 번역하고 원래의 어조를 유지해 주세요. ",
	} {
		bench(b, name, strings.Repeat(sentence, 1000))
	}
	bench(b, "short", "What is the capital of France?")
}

// Each shape runs at two sizes, ten times apart. Equal speeds mean linear time.
func BenchmarkHostile(b *testing.B) {
	for i, unit := range []string{
		"a", "1", "1 ", "1-", "1.", "123456,", "123456,1;2|3\n", "a@", "a.", "a1-", "abcd:", "://a:", "sk-", "eyJ.", "QUFB", `\n`, "%41", "４", "1990 born ",
		"password=", `password="`, "password is ", "密码", ",password,", "token=", "Bearer ", "Cookie:", "a at b dot ", "curl ", "kind: Secret\n", "DE89 ",
		"-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----", "PuTTY-User-Key-File-", "ann@example.com ", "4111 1111 1111 1111\n", "ssn 219099999 ",
		"пароль ", "Passwort ist a1 ", "pin 1234 ", "car A1 ", "车牌1", "venmo @", "a  1234567\n", "a  password\n", "1年", "ENC(1", "encryptedData:", "sqlplus a/",
	} {
		for _, size := range []int{50_000, 500_000} {
			bench(b, fmt.Sprintf("%d_%.10s/%d", i, unit, size), strings.Repeat(unit, size/len(unit)))
		}
	}
}
