package proxy_test

import (
	"net/http"
	"testing"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

func TestClientKeysAndTheirLimits(t *testing.T) {
	r := newRig(t, `
auth:
  keys:
    - client-key
    - {key: slow, rate_limit: 2}
    - {key: poor, daily_budget: 0.0000001}`)
	as := func(key string) response { return r.chat("gpt-4o", email, "Authorization", "Bearer "+key) }
	equal(t, "wrong key", as("client-ke").StatusCode, http.StatusUnauthorized)
	equal(t, "x-api-key", r.chat("m", "hi", "Authorization", "", "X-Api-Key", "client-key").StatusCode, http.StatusOK)
	equal(t, "probe", r.do("GET", "/readyz", "", "Authorization", "").StatusCode, http.StatusOK)

	markerOf := func(key string) string { as(key); return marker.FindString(string(last(t, r.openai).Body)) }
	equal(t, "one client's marker is stable", markerOf("slow"), markerOf("slow"))
	equal(t, "two clients share a marker", markerOf("client-key") == markerOf("poor"), false)

	limited := as("slow")
	equal(t, "rate", limited.get("error.code").Str+limited.Header.Get("Retry-After"), "rate_limit_exceeded30")
	equal(t, "budget", as("poor").get("error.code").Str, "budget_exceeded")
	lacks(t, r.cloudSaw(), "client-key", "Bearer")
}

func TestAStreamWithoutCountsIsChargedToTheBudget(t *testing.T) {
	r := newRig(t, "auth: {keys: [{key: client-key, daily_budget: 0.0000001}]}")
	r.openai.Override = raw(200, events, fixed(chunk(0, obj{"content": "one"})))
	body := obj{"model": "gpt-4o", "stream": true, "messages": list{user("hi")}}
	equal(t, "first", r.post(chatPath, body).StatusCode, http.StatusOK)
	equal(t, "second", r.post(chatPath, body).get("error.code").Str, "budget_exceeded")
}

func TestWebPagesCannotSpendKeys(t *testing.T) {
	r := newRig(t, "auth: {cors_origins: [https://app.example]}")
	equal(t, "foreign origin", r.chat("m", "hi", "Origin", "https://evil.example").StatusCode, http.StatusForbidden)
	equal(t, "rebound name", r.chat("m", "hi", "Host", "evil.example:8402").StatusCode, http.StatusForbidden)
	equal(t, "sent", r.cloudSaw(), "")
	preflight := r.do("OPTIONS", chatPath, "", "Origin", "https://app.example", "Access-Control-Request-Method", "POST")
	equal(t, "preflight", preflight.Header.Get("Access-Control-Allow-Origin"), "https://app.example")
	equal(t, "invited", r.chat("m", "hi", "Origin", "https://app.example").StatusCode, http.StatusOK)
}

func TestTheLocalQueueIsBounded(t *testing.T) {
	r := newRig(t, "local: {concurrency: 1, queue: 0}")
	entered, release, done := make(chan bool), make(chan bool), make(chan int)
	r.home.Script = func(fakecloud.Request) fakecloud.Reply {
		entered <- true
		<-release
		return fakecloud.Reply{Text: "ok"}
	}
	go func() { done <- r.chat("m", password).StatusCode }()
	<-entered
	equal(t, "beyond the queue", r.chat("m", password).get("error.code").Str, "local_model_busy")
	close(release)
	equal(t, "the first", <-done, http.StatusOK)
}
