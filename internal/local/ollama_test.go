package local

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func realOllama(t *testing.T) *Client {
	url := os.Getenv("SLUICETEST_OLLAMA")
	if url == "" && os.Getenv("CI") == "true" {
		t.Fatal("SLUICETEST_OLLAMA is not set; start a server with .ci/ollama")
	} else if url == "" {
		t.Skip("SLUICETEST_OLLAMA is not set")
	}
	return &Client{BaseURL: url + "/v1", Ollama: true}
}

func send(t *testing.T, c *Client, request []byte) (gjson.Result, error) {
	t.Helper()
	body, err := c.Fit(t.Context(), "smollm2", request)
	if err != nil {
		t.Fatal(err)
	}
	return c.call(t.Context(), c.chatURL(), "smollm2", json.RawMessage(body))
}

func TestOllamaCheckAndAsk(t *testing.T) {
	c := realOllama(t)
	if info, err := c.Check(t.Context(), "smollm2"); err != nil || info != (Info{Context: 8192, Tools: true}) {
		t.Errorf("%+v, %v", info, err)
	}
	if _, err := c.Check(t.Context(), "absent"); !errors.Is(err, ErrNotInstalled) || !strings.Contains(err.Error(), "ollama pull absent") {
		t.Error(err)
	}
	schema := `{"type":"object","properties":{"tier":{"enum":["EASY","HARD"]}},"required":["tier"]}`
	answer, err := c.Ask(t.Context(), "smollm2", "Rate the task, in JSON.", "Say hello.", json.RawMessage(schema))
	if tier := gjson.GetBytes(answer, "tier").Str; tier != "EASY" && tier != "HARD" {
		t.Errorf("%s, %v", answer, err)
	}
}

func TestOllamaCutsNothingSilently(t *testing.T) {
	c := realOllama(t)
	// This tokenizer spends a token a digit and others a third of that, so Fit must leave the refusal to Ollama.
	if _, err := send(t, c, chat(strings.Repeat("7", 9000), `,"think":true`)); !errors.Is(err, ErrTooLong) {
		t.Errorf("a prompt past the context: %v", err)
	}
}

func TestEstimateBracketsARealTokenizer(t *testing.T) {
	c := realOllama(t)
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(alphabet string, n int) string {
		from, out := []rune(alphabet), make([]rune, n)
		for i := range out {
			out[i] = from[random.IntN(len(from))]
		}
		return string(out)
	}
	count := func(text string) int {
		answer, err := send(t, c, chat(text, `,"options":{"num_predict":1}`))
		if err != nil {
			t.Fatal(err)
		}
		return int(answer.Get("prompt_eval_count").Int())
	}
	template := count("a") - 1
	for name, text := range map[string]string{
		"English": "The committee met on Tuesday to discuss whether the new library should open during the winter holidays.",
		"Finnish": "Valiokunta kokoontui tiistaina keskustelemaan kirjaston aukioloajoista talvilomien aikana.",
		"Chinese": "患者主诉胸闷气短三天，既往有高血压和糖尿病史，建议复查心电图并调整用药。",
		"code":    "func main() {\n\tfor i := range 10 {\n\t\tfmt.Println(i, names[i])\n\t}\n}",
		"digits":  draw("0123456789", 120),
		"hex":     draw("0123456789abcdef", 120),
		"base64":  base64.StdEncoding.EncodeToString([]byte(draw("aZ9~é中\x00ÿ", 80))),
		"letters": draw("abcdefghijklmnopqrstuvwxyz    ", 200),
		"emoji":   draw("🦩🧬🪐🫠", 20),
	} {
		least, got, most := leastTokens(text), count(text)-template, mostTokens(text)
		t.Logf("%s: %d <= %d <= %d", name, least, got, most)
		if got < least || got > most {
			t.Errorf("%s: %d tokens, estimated at %d to %d", name, got, least, most)
		}
	}
}
