package detect_test

import (
	"slices"
	"testing"

	"github.com/sluice-proxy/sluice/detect"
)

func TestAPageIsReadAsIfItStoodAlone(t *testing.T) {
	const before, page = "[Sheet: Sheet]\f", "\nPlease ask Ingrid Halvorsen, 14 Elm Road, Leeds.\n"
	want, _ := detect.Builtin().Detect(t.Context(), page)
	for i := range want {
		want[i].Start, want[i].End = want[i].Start+len(before), want[i].End+len(before)
	}
	got, err := detect.Builtin().Detect(t.Context(), before+page+"\f\nTemplate: Normal.dotm\n")
	if len(want) != 2 || !slices.Equal(got, want) || err != nil {
		t.Errorf("got %v, want %v: %v", got, want, err)
	}
}
