package messages_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/dialecttest"
	"github.com/sluice-proxy/sluice/internal/dialect/messages"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

func callEvents(input string) []string {
	return []string{
		`{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","name":"t","input":` + input + `}}`,
		`{"type":"content_block_stop","index":0}`, `{"type":"message_stop"}`,
	}
}

func TestACallThatCannotBeParsedIsNotPassed(t *testing.T) {
	deep := strings.Repeat(`{"a":`, jsonscan.MaxDepth) + `"rm"` + strings.Repeat("}", jsonscan.MaxDepth)
	a := &dialect.Answer{Dialect: messages.Dialect}
	if got, err := dialecttest.Pass(a, callEvents(deep)...); err == nil || strings.Contains(got.Raw, "tool_use") {
		t.Errorf("streamed: got %.200s, %v", got.Raw, err)
	}
	wide := `{"content":[{"type":"tool_use","name":"t","input":{"rm":[` + strings.Repeat("1,", jsonscan.MaxValues) + `1]}}]}`
	if _, err := a.Whole([]byte(wide)); err == nil {
		t.Error("a whole answer of too many values was passed on")
	}
}

func TestHeldCallsCountAgainstTheMemoryLimit(t *testing.T) {
	a := &dialect.Answer{Dialect: messages.Dialect, Reserve: func(int64) error { return errors.New("full") }}
	if _, err := dialecttest.Pass(a, callEvents(`{"text":"small"}`)...); err != nil {
		t.Errorf("a small call: %v", err)
	}
	got, err := dialecttest.Pass(a, callEvents(`{"text":"`+strings.Repeat("x", 1<<20)+`"}`)...)
	if failure, _ := errors.AsType[dialect.Failure](err); failure.Code != "overloaded" || strings.Contains(got.Raw, "tool_use") {
		t.Errorf("a large call: got %.200s, %v", got.Raw, err)
	}
}
