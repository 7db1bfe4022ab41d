package memory

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/local"
	"github.com/sluice-proxy/sluice/internal/memo"
	"github.com/sluice-proxy/sluice/internal/store"
	"github.com/sluice-proxy/sluice/internal/store/storetest"
	"github.com/sluice-proxy/sluice/router"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newSpace opens a space in which "secret" makes a text S3.
func newSpace(t testing.TB, url string) *Space {
	if url == "" {
		url = "sqlite:" + filepath.Join(t.TempDir(), "memory.db")
	}
	db := must(store.Open(config.Store{URL: config.Secret(url)}))
	t.Cleanup(func() { db.Close() })
	return NewLibrary(db, zap.NewNop()).Open(Address{Name: "test"}, Tools{
		Memory: config.Memory{MaxNotes: 6, MaxTokens: 800, MinSimilarity: 0.5, Timeout: config.Duration(time.Minute)}, Clean: memo.New[bool](1<<20, 0),
		Scan: func(ctx context.Context, text string, _ []detect.Finding) (router.Level, []detect.Finding, error) {
			if strings.Contains(text, "secret") {
				return router.S3, nil, nil
			}
			found, err := detect.Builtin().Detect(ctx, text)
			return router.S1, found, err
		},
	})
}

func add(t testing.TB, s *Space, texts ...string) {
	records := make([]Record, len(texts))
	for i, text := range texts {
		records[i] = must(Entry{Text: text}.Record())
	}
	must(s.Add(t.Context(), records))
}

func TestEachLanguageRecallsItsRecordAndNoOther(t *testing.T) {
	for line := range strings.Lines(`I bought a red bicycle|Which bicycles did I buy?|Why is the sky blue?
Meine Schwester wohnt in Köln|Wo wohnen meine Schwestern?|Warum ist der Himmel blau?
Mi hermana vive en Sevilla|¿Dónde viven mis hermanas?|¿Por qué es azul el cielo?
Ma sœur habite à Lyon|Où habitent mes sœurs ?|Pourquoi le ciel est-il bleu ?
Mia sorella abita a Torino|Dove abitano le mie sorelle?|Perché il cielo è blu?
Minha irmã mora no Porto|Onde mora a minha irma?|Por que o céu é azul?
Mijn fiets staat in de kelder|Waar staan mijn fietsen?|Waarom is de lucht blauw?
Min syster bor i Malmö|Var bor systern?|Varför är himlen blå?
Moja siostra mieszka w Gdańsku|Gdzie mieszkają moje siostry?|Dlaczego niebo jest niebieskie?
Moje sestra bydlí v Brně|Kde bydlí moje sestry?|Proč je nebe modré?
Kardeşim İzmir'de yaşıyor|Kardeşlerim nerede yaşıyor?|Gökyüzü neden mavi?
Adik saya tinggal di Bandung|Di mana adikku tinggal?|Mengapa langit biru?
Chị tôi sống ở Huế|Chị tôi sống ở đâu?|Tại sao bầu trời xanh?
Моя сестра живёт в Казани|Где живут мои сёстры?|Почему небо синее?
Моя сестра живе у Львові|Де живуть мої сестри?|Чому небо синє?
سيارتي الحمراء في المرآب|أين السيارة الحمراء؟|لماذا السماء زرقاء؟
मेरी बहन पुणे में रहती है|मेरी बहनें कहाँ रहती हैं?|आसमान नीला क्यों है?
我养了一只狗叫旺财|我的狗叫什么名字？|天空为什么是蓝色的？
私の姉は京都に住んでいます|姉はどこに住んでいますか？|空はなぜ青いのですか？
제 동생은 부산에 살아요|동생이 어디에 살지?|하늘은 왜 파란가요?`) {
		parts, s := strings.Split(line, "|"), newSpace(t, "")
		add(t, s, parts[0], "The invoice is due")
		if notes := must(s.Clean().relevant(t.Context(), parts[1], nil)); len(notes) != 1 || notes[0].Text != parts[0] {
			t.Errorf("%s: %v", parts[1], notes)
		}
		if notes := must(s.Clean().relevant(t.Context(), parts[2], nil)); len(notes) > 0 {
			t.Errorf("%s: %v", parts[2], notes)
		}
	}
}

func TestDates(t *testing.T) {
	for _, text := range []string{"on May 8th, 2026", "2026-05-08", "am 8. Mai 2026", "el 8 de mayo de 2026", "8 мая 2026", "2026年5月8日", "ngày 8 tháng 5 năm 2026"} {
		if got := periodIn(fold(text)); got != (period{2026, 5, 8}) {
			t.Errorf("%s: %v", text, got)
		}
	}
}

// chatter returns turns whose words are as unevenly frequent as a language's.
func chatter(seed uint64, count, words int) []Record {
	random := rand.New(rand.NewPCG(seed, 1))
	zipf, records := rand.NewZipf(random, 1.1, 10, 30000), make([]Record, count)
	for i := range records {
		records[i] = Record{ID: fmt.Sprint(i), Kind: Said, Session: fmt.Sprint(i / 20), Time: time.Unix(int64(i), 0), Level: router.S1}
		for range words {
			n := zipf.Uint64()
			records[i].Text += string([]byte{'k', 'a' + byte(n%26), 'a' + byte(n/26%26), 'a' + byte(n/676%26), 'a' + byte(n/17576), 'o', ' '})
		}
	}
	return records
}

func TestRankingIsTheSameInEveryStoreAndOnEveryReplica(t *testing.T) {
	rank := func(s *Space) (all []store.Match) {
		for _, question := range chatter(2, 20, 5) {
			for _, hit := range must(s.Full().Search(t.Context(), question.Text, 10)) {
				all = append(all, hit.Why)
			}
		}
		return all
	}
	var first []store.Match
	storetest.Each(t, func(t *testing.T, url string) {
		s := newSpace(t, url)
		must(s.Add(t.Context(), chatter(1, 300, 15)))
		rank(s)
		must(s.Forget(t.Context(), func(r Record) bool { return r.Time.Unix()%7 == 0 }))
		if first == nil {
			first = rank(s)
		}
		if len(first) < 100 || !slices.Equal(first, rank(s)) || !slices.Equal(first, rank(newSpace(t, url))) {
			t.Error("the rankings differ")
		}
	})
}

func TestNotesKeepToTheirTrackAndGoWithTheirTurns(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		s, ctx := newSpace(t, url), t.Context()
		s.tools.Ask = func(_ context.Context, _, user string, _ json.RawMessage) (json.RawMessage, error) {
			if strings.Contains(user, "@") {
				t.Errorf("the model could respell a value: %s", user)
			}
			user = strings.ReplaceAll(user, "secret", "hushed") // no scan would know it now
			return json.Marshal(map[string]any{"text": user, "profile": user, "notes": []any{map[string]string{"topic": "Boiler", "text": user}}})
		}
		for _, text := range []string{"The boiler is from ana.ruiz@example.org", "The boiler has a secret", "The boiler was replaced"} {
			add(t, s, text)
			must(s.Distil(ctx))
		}
		distilled := func(v View) []Record {
			return slices.DeleteFunc(must(v.Timeline(ctx, "", 100)), func(r Record) bool { return !isDistilled(r) })
		}
		clean := distilled(s.Clean())
		if len(clean) != 2 || len(distilled(s.Full())) != 4 {
			t.Fatalf("want a merged note and a profile on each track, got %v", distilled(s.Full()))
		}
		for _, r := range clean {
			if len(r.Sources) != 2 || r.Level != router.S2 || !strings.Contains(r.Text, "ana.ruiz@") || strings.Contains(r.Text, "hushed") {
				t.Errorf("%+v", r)
			}
		}
		must(s.Forget(ctx, func(r Record) bool { return r.ID == idOf("The boiler is from ana.ruiz@example.org", "", "") }))
		must(s.Distil(ctx))
		if again := distilled(s.Clean()); len(again) != 2 || strings.Contains(fmt.Sprint(again), "ana.ruiz") {
			t.Errorf("after forgetting: %v", again)
		}
		if file, ok := strings.CutPrefix(url, "sqlite:"); ok && strings.Contains(string(must(os.ReadFile(file)))+string(must(os.ReadFile(file+"-wal"))), "ana.ruiz") {
			t.Error("forgotten text is still in the database's files")
		}
		s.tools.Embed = func(_ context.Context, texts []string) ([][]float64, error) {
			return slices.Repeat([][]float64{{1, -1}}, len(texts)), nil
		}
		s.tools.EmbeddingModel = "local/alike"
		if err := s.Embed(ctx); err != nil || len(must(s.Clean().relevant(ctx, "heating", nil))) == 0 {
			t.Errorf("nothing was recalled by its meaning: %v", err)
		}
	})
}

func TestADocumentThatIsOnlyS2IsNotRetoldInANote(t *testing.T) {
	s := newSpace(t, "")
	s.tools.Scan = func(_ context.Context, text string, _ []detect.Finding) (router.Level, []detect.Finding, error) {
		if at := strings.Index(text, "Diagnosis"); at >= 0 {
			return router.S2, []detect.Finding{{Kind: detect.Medical, Start: at, End: len(text)}}, nil
		}
		return router.S1, nil, nil
	}
	s.tools.Ask = func(_ context.Context, _, user string, _ json.RawMessage) (json.RawMessage, error) {
		return json.Marshal(map[string]any{"text": strings.ToLower(user), "profile": strings.ToLower(user)})
	}
	add(t, s, "My letter says: Diagnosis asthma")
	must(s.Distil(t.Context()))
	records := must(s.Clean().Timeline(t.Context(), "", 10))
	if at := slices.IndexFunc(records, isDistilled); at < 0 || strings.Contains(records[at].Text, "asthma") {
		t.Errorf("%+v", records)
	}
}

func TestATextThatIsSaidAgainKeepsTheValuesOfBothTimes(t *testing.T) {
	s := newSpace(t, "")
	again := must(Entry{Text: "Send 48219377 to ana.ruiz@example.org"}.Record())
	add(t, s, again.Text)
	again.Session = "later"
	must(s.Add(t.Context(), []Record{{ID: "passport", Session: "later", Text: "My passport number is 48219377"}, again}))
	if r := must(s.Clean().Get(t.Context(), again.ID)); len(r.Findings) != 2 {
		t.Errorf("%+v", r)
	}
}

func realOllama(t *testing.T) *local.Client {
	url := os.Getenv("SLUICETEST_OLLAMA")
	if url == "" && os.Getenv("CI") != "true" {
		t.Skip("SLUICETEST_OLLAMA is not set")
	}
	return &local.Client{BaseURL: url + "/v1", Ollama: true}
}

func TestOllamaFindsARecordByItsMeaning(t *testing.T) {
	s, ollama := newSpace(t, ""), realOllama(t)
	s.tools.EmbeddingModel = "ollama/all-minilm"
	s.tools.Embed = func(ctx context.Context, texts []string) ([][]float64, error) {
		return ollama.Embed(ctx, "all-minilm", texts)
	}
	// Ollama fails to cut the first to the model's context, and refuses the whole batch.
	add(t, s, strings.Repeat("é.", 800), "My automobile needs repairing", "The invoice is due in March")
	if err := s.Embed(t.Context()); err != nil {
		t.Fatal(err)
	}
	c := s.Conversation("", []Turn{{Words: "Who can fix my car?"}})
	c.Recall(t.Context(), false, func(int) bool { return false })
	if notes := c.Turns[0].Notes; len(notes) != 1 || notes[0].Text != "My automobile needs repairing" {
		t.Errorf("%+v", notes)
	}
}

// So small a model proves only the wiring: Ollama takes the schema, and what comes back is filed.
func TestOllamaDistils(t *testing.T) {
	s, ollama := newSpace(t, ""), realOllama(t)
	s.tools.Ask = func(ctx context.Context, system, user string, schema json.RawMessage) (json.RawMessage, error) {
		return ollama.Ask(ctx, "smollm2", system, user, schema)
	}
	add(t, s, "I am a carpenter, and I am building a boat.")
	written := must(s.Distil(t.Context()))
	note := must(s.Full().Timeline(t.Context(), "", 1))[0]
	if t.Log(note.Text); written == 0 || !isDistilled(note) || len(note.Sources) != 1 {
		t.Errorf("%d notes: %+v", written, note)
	}
}

// BenchmarkRecall times all that a new turn waits for, in a space of 100,000 records. The embedding model's own time is left out.
func BenchmarkRecall(b *testing.B) {
	random := rand.New(rand.NewPCG(3, 1))
	embedding := func() (parts []float64) {
		for range 384 {
			parts = append(parts, random.NormFloat64())
		}
		return parts
	}
	s, records, questions := newSpace(b, ""), chatter(1, 100_000, 20), chatter(2, 1000, 8)
	for i := range records {
		records[i].Embedder, records[i].Vector = "random", quantise(embedding())
	}
	if err := s.library.store.ChangeRecords(b.Context(), s.Address, func(c *store.Change) error { return c.Put(b.Context(), records) }); err != nil {
		b.Fatal(err)
	}
	for _, name := range []string{"words", "embeddings"} {
		b.Run(name, func(b *testing.B) {
			if name == "embeddings" {
				s.tools.EmbeddingModel, s.tools.Embed = "random", func(context.Context, []string) ([][]float64, error) { return [][]float64{embedding()}, nil }
			}
			began := time.Now()
			must(s.Clean().Search(b.Context(), "load", 1))
			loading, notes := time.Since(began), 0
			var times []time.Duration
			for b.Loop() {
				began, c := time.Now(), s.Conversation("", []Turn{{Words: questions[len(times)%len(questions)].Text}})
				c.Recall(b.Context(), false, func(int) bool { return false })
				times, notes = append(times, time.Since(began)), notes+len(c.Turns[0].Notes)
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
			b.ReportMetric(float64(notes)/float64(len(times)), "notes/op")
			b.ReportMetric(loading.Seconds(), "load-s")
		})
	}
}
