package proxy_test

import (
	"net/http"
	"strings"
	"testing"
)

func as(key string) []string { return []string{"Authorization", "Bearer " + key} }

func TestATeamsRulesAreLaidOverTheTopLevel(t *testing.T) {
	r := newRig(t, `
privacy: {rules: {keywords: {S3: [nightjar]}}}
teams:
  HR: {privacy: {kinds: {email: S3}}}
  marketing: {privacy: {kinds: {EMAIL: S1}}}
  plain:
auth: {keys: [{key: hr, team: Hr}, {key: marketing, team: marketing}, {key: plain, team: plain}, none]}`)
	long := strings.Repeat("The weather is mild. ", 200) // so that its findings are cached
	for range 2 {
		for key, level := range map[string]string{"hr": "S3", "marketing": "S1", "plain": "S2", "none": "S2"} {
			equal(t, key, r.chat("m", long+"Write to "+email, as(key)...).Header.Get("X-Sluice-Level"), level)
			equal(t, key+" inherits", r.chat("m", "About nightjar", as(key)...).Header.Get("X-Sluice-Level"), "S3")
		}
	}
}

func TestOneTeamsFindingsServeNoOther(t *testing.T) {
	r := newRig(t, `
teams: {lax: {}, strict: {privacy: {rules: {keywords: {S3: [nightjar]}}}}}
auth: {keys: [{key: lax, team: lax}, {key: strict, team: strict}]}`)
	text := strings.Repeat("The weather is mild. ", 200) + "About nightjar."
	for range 5 {
		equal(t, "lax", r.chat("m", text, as("lax")...).Header.Get("X-Sluice-Level"), "S1")
		equal(t, "strict", r.chat("m", text, as("strict")...).Header.Get("X-Sluice-Level"), "S3")
	}
}

func TestATeamSharesItsMarkers(t *testing.T) {
	markerOf := func(r *rig, key string) string {
		r.chat("m", "Write to "+email, as(key)...)
		return marker.FindString(string(last(t, r.openai).Body))
	}
	r := newRig(t, "teams: {a: {}, b: {}}\nauth: {keys: [{key: a1, team: a}, {key: a2, team: a}, {key: b1, team: b}, alone]}")
	equal(t, "two keys of a team", markerOf(r, "a1"), markerOf(r, "a2"))
	if markerOf(r, "a1") == markerOf(r, "b1") {
		t.Error("two teams have the same marker")
	}
	equal(t, "a key without a team keeps the released marker", markerOf(r, "alone"), "[REDACTED:EMAIL:g4adnz]")
}

func TestRoutersSeeTheClientAndTheTeam(t *testing.T) {
	r := newRig(t, `
routers: [{name: interns, when: 'team == "hr" && client == "intern"', block: true}]
teams: {hr: {}, own: {routers: [{when: 'team == "own"', level: S3}]}}
auth: {keys: [{key: a, name: intern, team: hr}, {key: b, name: boss, team: hr}, {key: c, name: intern, team: own}]}`)
	equal(t, "intern", r.chat("m", "Hello", as("a")...).StatusCode, http.StatusForbidden)
	equal(t, "boss", r.chat("m", "Hello", as("b")...).StatusCode, http.StatusOK)
	equal(t, "a team's own router", r.chat("m", "Hello", as("c")...).Header.Get("X-Sluice-Level"), "S3")
}
