package telemetry

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func goldenLine(t *testing.T) string {
	line, _, _ := strings.Cut(read(t, "testdata/audit-v1.jsonl"), "\n")
	return strings.TrimSpace(line) + "\n"
}

// unchained leaves the members that version 1 began with.
func unchained(log string) string {
	return regexp.MustCompile(`,"chain":.*`).ReplaceAllString(log, "}")
}

func TestAuditFollowsRotationAndReloads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		first, rotated, second := filepath.Join(dir, "a"), filepath.Join(dir, "a.1"), filepath.Join(dir, "b")
		o, _ := newTestObserver()
		o.Observe(fullRecord())
		auditTo(o, first)
		o.Observe(fullRecord())
		time.Sleep(2 * auditDelay)
		if err := os.Rename(first, rotated); err != nil {
			t.Fatal(err)
		}
		o.Observe(fullRecord())
		auditTo(o, second)
		o.Observe(fullRecord())
		auditTo(o, "")
		o.Observe(fullRecord())
		if err := o.Close(t.Context()); err != nil {
			t.Fatal(err)
		}
		for _, path := range []string{first, rotated, second} {
			if got := unchained(read(t, path)); got != goldenLine(t) {
				t.Errorf("%s holds\n%swant\n%s", path, got, goldenLine(t))
			}
		}
	})
}

func TestAuditStartsAfreshAfterACutLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit")
	if err := os.WriteFile(path, []byte(`{"v":1,"ti`), 0o600); err != nil {
		t.Fatal(err)
	}
	o, _ := newTestObserver()
	auditTo(o, path)
	o.Observe(fullRecord())
	o.audit.flush()
	if got, want := unchained(read(t, path)), `{"v":1,"ti`+"\n"+goldenLine(t); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestFullDiskIsReportedOnceAMinute(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("this system has no /dev/full")
	}
	synctest.Test(t, func(t *testing.T) {
		o, logs := newTestObserver()
		auditTo(o, "/dev/full")
		logs.TakeAll()
		for range 90 {
			o.Observe(fullRecord())
			time.Sleep(time.Second)
		}
		if all := logs.All(); len(all) != 2 || !strings.Contains(all[1].ContextMap()["error"].(string), "no space left") {
			t.Errorf("logged %v", all)
		}
		wantMetrics(t, o, "sluice_audit_lost_lines_total 90")
	})
}

func TestBadAuditPathIsReportedAtOnce(t *testing.T) {
	o, logs := newTestObserver()
	auditTo(o, filepath.Join(t.TempDir(), "missing", "audit"))
	if logs.FilterMessageSnippet("audit.path").Len() != 1 {
		t.Errorf("logged %v", logs.All())
	}
}

func TestHangingDiskHoldsNoRequest(t *testing.T) {
	o, logs := newTestObserver()
	auditTo(o, os.DevNull)
	o.audit.writing.Lock()
	r := fullRecord()
	for range auditBacklog + 7 {
		o.audit.add(r)
	}
	o.audit.writing.Unlock()
	o.audit.flush()
	wantMetrics(t, o, "sluice_audit_lost_lines_total 7")
	if logs.Len() != 1 {
		t.Errorf("logged %v", logs.All())
	}
}
