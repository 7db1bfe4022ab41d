//go:build unix

package deploy_test

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/tidwall/gjson"
)

// secret is the Secret that docs/deployment.md has users create, and with uri, the database's.
var secret = map[string]string{"MARKER_KEY": strings.Repeat("m", 64), "APP_KEY": strings.Repeat("a", 48), "OPENAI_API_KEY": "provider", "uri": "postgres://db.example/sluice"}

// A layout is one way to deploy, as read from its manifests.
type layout struct {
	name, config   string
	sluice, ollama container
	grace          time.Duration // from sluice's SIGTERM to its SIGKILL, at most
}

type container struct {
	args, env []string
	probes    []probe
}

// A probe is a command or a URL.
type probe struct {
	args []string
	url  string
}

func (c container) getenv(name string) string {
	for _, pair := range c.env {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

func layouts(t *testing.T) []layout {
	services := firstDocument(t, "compose/compose.yaml").Get("services")
	grace, err := time.ParseDuration(services.Get("sluice.stop_grace_period").Str)
	must(t, err)
	all := []layout{{"compose", "compose/config/sluice.yaml", service(services.Get("sluice")), service(services.Get("ollama")), grace}}

	for _, k := range []struct{ name, ollama, list string }{{"sidecar", "deployment.yaml", "initContainers"}, {"shared", "ollama.yaml", "containers"}} {
		dir := "kubernetes/" + k.name + "/"
		pod := firstDocument(t, dir+"deployment.yaml").Get("spec.template.spec")
		sluice := pod.Get(k.list + `.#(name=="sluice")`)
		ollama := firstDocument(t, dir+k.ollama).Get("spec.template.spec." + k.list + `.#(name=="ollama")`)
		seconds := pod.Get("terminationGracePeriodSeconds").Int() - sluice.Get("lifecycle.preStop.sleep.seconds").Int()
		all = append(all, layout{k.name, dir + "sluice.yaml", podContainer(sluice), podContainer(ollama), time.Duration(seconds) * time.Second})
	}
	if hasHelm() {
		all = append(all, chartLayout(t, render(t)))
	}
	for _, l := range all {
		if len(l.sluice.probes) == 0 {
			t.Fatalf("%s: sluice has no probe", l.name)
		}
	}
	return all
}

func service(s gjson.Result) container {
	interpolate := strings.NewReplacer("$$", "$", "${DASHBOARD_TOKEN:-}", "")
	var c container
	for _, arg := range commandLine(s.Get("entrypoint"), s.Get("command")) {
		c.args = append(c.args, interpolate.Replace(arg))
	}
	for name, value := range s.Get("environment").Map() {
		c.env = append(c.env, name+"="+interpolate.Replace(value.Str))
	}
	if test := words(s.Get("healthcheck.test")); test != nil {
		c.probes = []probe{{args: test[1:]}}
	}
	return c
}

func podContainer(spec gjson.Result) container {
	c := container{args: commandLine(spec.Get("command"), spec.Get("args"))}
	if spec.Get("envFrom.0.secretRef").Exists() {
		for name, value := range secret {
			c.env = append(c.env, name+"="+value)
		}
	}
	for _, v := range spec.Get("env").Array() {
		c.env = append(c.env, v.Get("name").Str+"="+cmp.Or(v.Get("value").Str, secret[v.Get("valueFrom.secretKeyRef.key").Str]))
	}
	for _, p := range spec.Get("[startupProbe,readinessProbe,livenessProbe]").Array() {
		if get := p.Get("httpGet"); get.Exists() {
			port := spec.Get(`ports.#(name=="` + get.Get("port").Str + `").containerPort`).String()
			c.probes = append(c.probes, probe{url: "http://127.0.0.1:" + cmp.Or(port, get.Get("port").String()) + get.Get("path").Str})
		} else {
			c.probes = append(c.probes, probe{args: words(p.Get("exec.command"))})
		}
	}
	return c
}

func commandLine(entrypoint, args gjson.Result) []string {
	if entrypoint.Exists() {
		return slices.Concat(words(entrypoint), words(args))
	}
	return slices.Concat([]string{"/sluice"}, words(args))
}

func words(list gjson.Result) (out []string) {
	for _, word := range list.Array() {
		out = append(out, word.Str)
	}
	return out
}

func firstDocument(t *testing.T, file string) gjson.Result {
	first, _, _ := strings.Cut(read(t, file), "\n---\n")
	content, err := yaml.YAMLToJSON([]byte(first))
	must(t, err)
	return gjson.ParseBytes(content)
}

func read(t *testing.T, file string) string {
	content, err := os.ReadFile(file)
	must(t, err)
	return string(content)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
