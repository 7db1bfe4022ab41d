package router_test

import (
	"testing"

	"github.com/sluice-proxy/sluice/router"
)

func TestACallIsJudgedOnceForAllItsResults(t *testing.T) {
	calls, judged := [2]router.Call{}, 0
	var req router.Request
	for i := range 100 {
		req.Texts = append(req.Texts, router.Text{Source: router.ToolResult, Value: "ok", Call: &calls[i%2]})
	}
	privacy := router.Privacy{Calls: func(router.Call) (router.Level, string) {
		judged++
		return router.S3, "a rule"
	}}
	if d, err := privacy.Route(t.Context(), &req); err != nil || d.Level != router.S3 || judged != len(calls) {
		t.Errorf("got %v and %v after %d verdicts", d.Level, err, judged)
	}
}
