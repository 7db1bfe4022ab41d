package proxy_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"
	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/proxy"
)

// A spec is openapi.yaml as JSON, with its anchors expanded.
type spec struct {
	gjson.Result
	schemas *jsonschema.Compiler
}

func readSpec(t *testing.T) spec {
	t.Helper()
	text, err := os.ReadFile("../openapi.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var tree any
	if err := yaml.UnmarshalWithOptions(text, &tree, yaml.AllowDuplicateMapKey()); err != nil {
		t.Fatal(err)
	}
	s := spec{gjson.Parse(encode(tree)), jsonschema.NewCompiler()}
	if err := s.schemas.AddResource("openapi.json", s.Value()); err != nil {
		t.Fatal(err)
	}
	return s
}

// at follows a JSON pointer, and the reference that it may lead to.
func (s spec) at(pointer string) (gjson.Result, string) {
	v := s.Result
	for _, key := range strings.Split(pointer, "/")[1:] {
		v = v.Map()[strings.ReplaceAll(key, "~1", "/")]
	}
	if ref := v.Map()["$ref"]; ref.Exists() {
		return s.at(ref.Str)
	}
	return v, pointer
}

func inPointer(key string) string { return "/" + strings.ReplaceAll(key, "/", "~1") }

func (s spec) validate(pointer string, value any) error {
	schema, err := s.schemas.Compile("openapi.json" + pointer + "/schema")
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

func (s spec) check(resp response) error {
	path := "#/paths" + inPointer(resp.Request.URL.Path)
	if item, _ := s.at(path); !item.Exists() {
		path = "#/paths" + inPointer("/v1/{path}")
	}
	described, pointer := s.at(fmt.Sprintf("%s/%s/responses/%d", path, strings.ToLower(resp.Request.Method), resp.StatusCode))
	if !described.Exists() {
		return errors.New("this status is not described")
	}
	var errs []error
	for name := range described.Get("headers").Map() {
		header, at := s.at(pointer + "/headers/" + name)
		var value any = resp.Header.Get(name)
		if header.Get("schema.type").Str == "integer" && value != "" {
			value = gjson.Parse(resp.Header.Get(name)).Value()
		}
		if value != "" || header.Get("required").Bool() {
			errs = append(errs, s.validate(at, value))
		}
	}
	if kind := strings.Split(resp.Header.Get("Content-Type"), ";")[0]; kind == events {
		errs = append(errs, s.validate(pointer+"/content"+inPointer(kind), resp.body))
	} else if described.Get("content").Exists() {
		errs = append(errs, s.validate(pointer+"/content"+inPointer(kind), gjson.Parse(resp.body).Value()))
	}
	return errors.Join(errs...)
}

func TestRealResponsesFitTheSpec(t *testing.T) {
	spec := readSpec(t)
	r := newRig(t, "local: {model: ''}\nlimits: {max_body_bytes: 999}\nauth: {keys: [client-key, {key: slow, rate_limit: 1}]}")
	chat := obj{"model": "gpt-4o", "max_tokens": 99, "messages": list{user(email)}}
	r.post(chatPath, chat, "Authorization", "Bearer slow")
	for _, resp := range []response{
		r.post(chatPath, chat), r.post(chatPath, streamed("hi")), r.post("/v1/messages", chat), r.post("/v1/messages/count_tokens", chat),
		r.post("/v1/responses", obj{"input": "hi"}), r.post("/v1/completions", obj{"prompt": "hi"}), r.post("/v1/embeddings", obj{"input": "hi"}),
		r.post("/v1/sluice/check", chat), r.post("/v1/moderations", chat), r.do("GET", "/v1/models", ""), r.do("GET", "/healthz", ""), r.do("GET", "/readyz", ""),
		r.post("/v1/messages", "{"), r.post(chatPath, chat, "Authorization", "wrong"), r.post("/v1/embeddings", obj{"input": password}),
		r.chat("m", strings.Repeat("x", 999)), r.post(chatPath, chat, "Authorization", "Bearer slow"), r.chat("m", password),
	} {
		if err := spec.check(resp); err != nil {
			t.Errorf("%s gave %d: %v", resp.Request.URL.Path, resp.StatusCode, err)
		}
	}
}

func TestTheSpecHasEveryRouteHeaderAndError(t *testing.T) {
	spec := readSpec(t)
	server, err := proxy.New(proxy.Options{Env: []string{}, Set: map[string]string{"redact.key": "k"}})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	for _, routes := range []chi.Routes{server.Routes(), server.Admin().(chi.Routes)} {
		err = chi.Walk(routes, func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
			if strings.HasPrefix(route, "/v1/") && strings.HasSuffix(route, "*") {
				method, route = http.MethodGet, "/v1/{path}"
			}
			if operation, _ := spec.at("#/paths" + inPointer(route) + "/" + strings.ToLower(method)); !operation.Exists() {
				t.Errorf("openapi.yaml lacks %s %s", method, route)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	admin := httptest.NewServer(server.Admin())
	defer admin.Close()
	r := &rig{t: t, url: admin.URL}
	for _, resp := range []response{
		r.do("GET", "/api/state", ""), r.do("GET", "/api/config", ""), r.do("GET", "/api/sections", ""), r.do("GET", "/metrics", ""),
		r.post("/api/check-file", obj{"data": b64("caf\xe9 " + email)}, "Content-Type", "application/json"), r.post("/api/check-file", obj{"data": "!"}, "Content-Type", "application/json"),
		r.post("/api/check", obj{"text": email}, "Content-Type", "application/json"), r.post("/api/check", "{}", "Origin", "https://evil.example"),
	} {
		if err := spec.check(resp); err != nil {
			t.Errorf("%s gave %d: %v", resp.Request.URL.Path, resp.StatusCode, err)
		}
	}

	named := regexp.MustCompile(`"(X-Sluice-[A-Za-z-]+)"|refusal\.(?:New\(http\.\w+, |BadRequest\()"(\w+)"`)
	here, _ := filepath.Glob("*.go")
	below, _ := filepath.Glob("../internal/*/*.go")
	for _, file := range append(here, below...) {
		source, _ := os.ReadFile(file)
		for _, match := range named.FindAllStringSubmatch(string(source), -1) {
			if name := match[1] + match[2]; !strings.HasSuffix(file, "_test.go") && !strings.Contains(spec.Raw, name) {
				t.Errorf("openapi.yaml lacks %s, from %s", name, file)
			}
		}
	}
}
