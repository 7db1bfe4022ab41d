package audit

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	_ "github.com/sluice-proxy/sluice/internal/seeded"
)

var testKey = NewKey([]byte("fixture"))

type fataler interface{ Fatal(...any) }

func must(t fataler, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func add(t fataler, c *Chain, n int) {
	_, err := c.Append(testKey, slices.Repeat([][]byte{[]byte(`{"v":1,"client":"café","status":200}`)}, n))
	must(t, err)
}

func appendText(t fataler, path, text string) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	must(t, err)
	defer file.Close()
	_, err = file.WriteString(text)
	must(t, err)
}

func read(t fataler, path string) string {
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func linesOf(text string) []string { return slices.Collect(strings.Lines(text)) }

func verify(v Verifier, files ...string) (Result, error) {
	if v.Key == nil {
		v.Key = testKey
	}
	for i, file := range files {
		if err := v.Read(fmt.Sprint("file", i+1), strings.NewReader(file)); err != nil {
			return Result{}, err
		}
	}
	return v.Finish()
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

// twoRuns writes lines 1 to 3, restarts, and writes lines 4 to 6.
func twoRuns(t *testing.T) (lines []string, head *Head) {
	path := filepath.Join(t.TempDir(), "audit")
	add(t, NewChain(path), 3)
	add(t, NewChain(path), 3)
	return linesOf(read(t, path)), ReadHead(path, testKey)
}

func TestEveryRemovalAndMoveIsNamed(t *testing.T) {
	lines, head := twoRuns(t)
	for from := range lines {
		without := slices.Delete(slices.Clone(lines), from, from+1)
		_, err := verify(Verifier{Head: head}, strings.Join(without, ""))
		wantError(t, err, fmt.Sprintf("line %d ", from+1))
		for to := range lines {
			_, err = verify(Verifier{}, strings.Join(slices.Insert(slices.Clone(without), to, lines[from]), ""))
			if to != from {
				wantError(t, err, fmt.Sprintf("line %d ", min(from, to)+1))
			}
			if _, err = verify(Verifier{}, strings.Join(slices.Insert(slices.Clone(lines), to, lines[from]), "")); err == nil {
				t.Errorf("line %d may be repeated at %d", from+1, to+1)
			}
		}
	}
	_, err := verify(Verifier{}, strings.Join(lines[3:], ""))
	wantError(t, err, "line 1 is number 4")
}

func TestEveryChangedByteIsNamed(t *testing.T) {
	lines, head := twoRuns(t)
	for _, number := range []int{1, 4, 6} {
		line := lines[number-1]
		for at := range len(line) - 1 {
			for _, changed := range []string{line[:at] + string(line[at]^1) + line[at+1:], line[:at] + line[at+1:], line[:at] + "\n"} {
				if changed == "\n" {
					continue
				}
				_, err := verify(Verifier{Head: head}, strings.Join(slices.Replace(slices.Clone(lines), number-1, number, changed), ""))
				if err == nil || !strings.Contains(err.Error(), fmt.Sprintf("line %d ", number)) {
					t.Fatalf("line %d as %q: %v", number, changed, err)
				}
			}
		}
	}
}

func TestStrippedChainsFail(t *testing.T) {
	lines, _ := twoRuns(t)
	chain := regexp.MustCompile(`,"chain":.*`)
	for _, c := range []struct{ from, to int }{{0, 6}, {0, 3}, {2, 3}, {5, 6}} {
		stripped := chain.ReplaceAllString(strings.Join(lines[c.from:c.to], ""), "}")
		_, err := verify(Verifier{}, strings.Join(lines[:c.from], "")+stripped+strings.Join(lines[c.to:], ""))
		wantError(t, err, fmt.Sprintf("line %d ", c.from+1))
	}
}

func TestARestartDoesNotHideWhatWasDoneMeanwhile(t *testing.T) {
	for name, tamper := range map[string]func([]string) string{
		"last line removed": func(lines []string) string { return strings.Join(lines[:2], "") },
		"line added":        func(lines []string) string { return strings.Join(lines, "") + `{"v":1}` + "\n" },
		"all replaced":      func([]string) string { return `{"v":1}` + "\n" },
	} {
		path := filepath.Join(t.TempDir(), "audit")
		add(t, NewChain(path), 3)
		must(t, os.WriteFile(path, []byte(tamper(linesOf(read(t, path)))), 0o600))
		add(t, NewChain(path), 1)
		if _, err := verify(Verifier{}, read(t, path)); err == nil {
			t.Errorf("%s: the log passes", name)
		}
	}
}

func TestWrongKeyAndEmptyLog(t *testing.T) {
	_, err := verify(Verifier{Key: NewKey([]byte("other"))}, read(t, "testdata/chained.jsonl"))
	wantError(t, err, "line 1 was signed with another key")
	_, err = verify(Verifier{}, "\n")
	wantError(t, err, "no whole line")
}

// Every later release must verify this file, however it was saved.
func TestALogVerifiesAsItIsSaved(t *testing.T) {
	log := read(t, "testdata/chained.jsonl")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(log)
	var packed strings.Builder
	packer := gzip.NewWriter(&packed)
	fmt.Fprint(packer, log)
	must(t, packer.Close())
	_, err := verify(Verifier{}, packed.String()[:packed.Len()-20])
	wantError(t, err, "file1: unexpected EOF")
	for name, saved := range map[string]string{
		"gzipped": packed.String(), "as written": log, "CRLF": strings.ReplaceAll(log, "\n", "\r\n"), "BOM": "\ufeff" + log, "UTF-16": utf16,
		"blank rows": strings.ReplaceAll(log, "\n", "\n\n"), "no final newline": strings.TrimSpace(log),
	} {
		if result, err := verify(Verifier{}, saved); err != nil || result.Lines != 3 || result.EndChecked {
			t.Errorf("%s: %+v, %v", name, result, err)
		}
	}
}

// The first release wrote testdata/released.jsonl.
func TestAReleasedLogIsContinued(t *testing.T) {
	released := strings.Repeat(read(t, "testdata/released.jsonl"), 30) // more than is read at first
	_, err := verify(Verifier{}, released)
	wantError(t, err, "line 1 has no chain")

	path := filepath.Join(t.TempDir(), "audit")
	appendText(t, path, released+`{"v":1,"ti`)
	add(t, NewChain(path), 2)
	log := read(t, path)
	if result, err := verify(Verifier{}, log); err != nil || result.Unchained != 240 || result.Lines != 2 || !strings.HasPrefix(log, released) {
		t.Errorf("%+v, %v", result, err)
	}
	_, err = verify(Verifier{}, strings.Replace(log, "shop", "shoe", 1))
	wantError(t, err, "line 1 or another before line 242 was changed")
	_, err = verify(Verifier{}, strings.Join(linesOf(log)[241:], ""))
	wantError(t, err, "which were removed")
}

func TestAnyHonestHistoryVerifies(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		folder, err := os.MkdirTemp(dir, "")
		must(t, err)
		path := filepath.Join(folder, "audit")
		chain, other, written := NewChain(path), NewChain(path), 0
		var files []string
		write := func() { add(t, chain, 2); written += 2 }
		write()
		for _, step := range rapid.SliceOfN(rapid.SampledFrom([]string{"write", "restart", "torn line", "stale head", "rotate", "another process"}), 1, 10).Draw(t, "steps") {
			switch step {
			case "write":
				write()
			case "another process":
				chain, other = other, chain
			case "restart":
				chain = NewChain(path)
			case "torn line":
				appendText(t, path, "\n"[:min(1, len(read(t, path)))]+`{"v":1,"client":"caf`)
				chain = NewChain(path)
			case "stale head": // killed between the lines and the head, and started again
				head := read(t, HeadPath(path))
				write()
				must(t, os.WriteFile(HeadPath(path), []byte(head), 0o600))
				chain = NewChain(path)
				write()
			case "rotate":
				write()
				files = append(files, read(t, path))
				must(t, os.Truncate(path, 0))
			}
		}
		write()
		files = append(files, read(t, path))
		head := ReadHead(path, testKey)
		if result, err := verify(Verifier{Head: head, ToTheEnd: true}, files...); err != nil || result.Lines != written || !result.EndChecked {
			t.Fatalf("%+v, %v", result, err)
		}
		for i, file := range files {
			if _, err := verify(Verifier{Head: head}, file); err != nil {
				t.Fatalf("file %d alone: %v", i, err)
			}
		}
	})
}

func TestRotatedFilesMustBeWholeAndInOrder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit")
	var files []string
	for range 3 {
		add(t, NewChain(path), 2)
		files = append(files, read(t, path))
		must(t, os.Remove(path))
	}
	head := ReadHead(path, testKey)
	_, err := verify(Verifier{}, files[0], files[2])
	wantError(t, err, "file2: line 1 does not follow")
	_, err = verify(Verifier{}, files[1], files[0])
	wantError(t, err, "oldest first")
	_, err = verify(Verifier{Head: head}, linesOf(files[1])[0])
	wantError(t, err, "line 2 was removed")
	_, err = verify(Verifier{Head: head, ToTheEnd: true}, files[0], files[1], "")
	wantError(t, err, "line 3 was removed")
}

func TestATornLastLineNeedsTheHead(t *testing.T) {
	lines, head := twoRuns(t)
	log := strings.Join(lines, "") + `{"v":1,"cli`
	if result, err := verify(Verifier{Head: head}, log); err != nil || result.Cut != 1 {
		t.Errorf("%+v, %v", result, err)
	}
	_, err := verify(Verifier{}, log)
	wantError(t, err, "line 7 is unfinished")
}

func TestReplicasMayShareAnOutput(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	reader, writer, err := os.Pipe()
	must(t, err)
	os.Stdout = writer
	for _, to := range []string{Stdout, path} {
		a, b := NewChain(to), NewChain(to)
		for range 3 {
			add(t, a, 1)
			add(t, b, 1)
		}
	}
	must(t, writer.Close())
	var stream bytes.Buffer
	_, err = stream.ReadFrom(reader)
	must(t, err)

	for _, log := range []string{stream.String(), read(t, path)} {
		if result, err := verify(Verifier{}, log); err != nil || result.Lines != 6 {
			t.Errorf("%+v, %v", result, err)
		}
		for removed := range 4 {
			if _, err := verify(Verifier{}, strings.Join(slices.Delete(linesOf(log), removed, removed+1), "")); err == nil {
				t.Errorf("line %d may be removed from\n%s", removed+1, log)
			}
		}
	}
	if _, err := verify(Verifier{Excerpt: true}, strings.Join(linesOf(stream.String())[2:], "")); err != nil {
		t.Error(err)
	}
}

func TestProcessesThatShareAFileWriteOneChain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit")
	var writers sync.WaitGroup
	for range 3 {
		writers.Go(func() {
			chain := NewChain(path)
			for range 3 {
				if _, err := chain.Append(testKey, [][]byte{[]byte(`{"v":1}`)}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	lines, v := linesOf(read(t, path)), Verifier{Head: ReadHead(path, testKey), ToTheEnd: true}
	if result, err := verify(v, strings.Join(lines, "")); err != nil || result.Lines != 9 {
		t.Fatalf("%+v, %v", result, err)
	}
	for removed := range lines {
		_, err := verify(v, strings.Join(slices.Delete(slices.Clone(lines), removed, removed+1), ""))
		wantError(t, err, fmt.Sprintf("line %d ", removed+1))
	}
}

func TestLostLinesAreCountedInTheChain(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "logs")
	chain := NewChain(filepath.Join(folder, "audit"))
	if _, err := chain.Append(testKey, [][]byte{[]byte(`{"v":1}`)}); err == nil {
		t.Fatal("a line was written without a folder")
	}
	must(t, os.Mkdir(folder, 0o700))
	add(t, chain, 2)
	if result, err := verify(Verifier{}, read(t, chain.Path())); err != nil || result.Lost != 1 {
		t.Errorf("%+v, %v", result, err)
	}
}
