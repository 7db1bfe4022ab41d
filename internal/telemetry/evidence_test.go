package telemetry

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sluice-proxy/sluice/internal/config"
)

func TestPayloadsExpireAndOtherFilesStay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder := t.TempDir()
		o, _ := newTestObserver()
		e, r := o.Audit(&config.Config{Audit: config.Audit{Payloads: folder, PayloadRetention: config.Duration(time.Hour)}}, nil), &Record{ID: "a1"}
		synctest.Wait()
		e.Sending(r, "openai", false, [][]byte{[]byte("he"), []byte("llo")})(200, true)
		payload, notes := filepath.Join(folder, r.Sent[0].Payload), filepath.Join(folder, "notes.txt")
		if err := os.WriteFile(notes, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		for _, file := range []string{payload, notes} { // the file system does not follow the test's clock
			if err := os.Chtimes(file, time.Now(), time.Now()); err != nil {
				t.Fatal(err)
			}
		}
		if time.Sleep(59 * time.Minute); read(t, payload) != "hello" {
			t.Errorf("the payload holds %q", read(t, payload))
		}
		time.Sleep(8 * time.Minute)
		if left, _ := os.ReadDir(folder); len(left) != 1 || left[0].Name() != "notes.txt" {
			t.Errorf("the folder holds %v", left)
		}
		o.sweeper.stop()
	})
}

func TestALostPayloadIsCountedAndNotNamed(t *testing.T) {
	o, logs := newTestObserver()
	e, r := o.Audit(&config.Config{Audit: config.Audit{Payloads: filepath.Join(os.DevNull, "sent")}}, nil), &Record{ID: "a1"}
	defer o.sweeper.stop()
	e.Sending(r, "openai", false, [][]byte{[]byte("hello")})(200, true)
	wantMetrics(t, o, "sluice_audit_lost_payloads_total 1")
	if r.Sent[0].Payload != "" || logs.FilterMessageSnippet("payloads are being lost").Len() != 1 {
		t.Errorf("recorded %v, logged %v", r.Sent, logs.All())
	}
}
