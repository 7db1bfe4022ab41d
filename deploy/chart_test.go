//go:build unix

package deploy_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/tidwall/gjson"
)

func hasHelm() bool {
	_, err := exec.LookPath("helm")
	return err == nil || os.Getenv("CI") == "true"
}

// render returns the chart's objects by kind and name, such as Service/sluice.
func render(t *testing.T, args ...string) map[string]gjson.Result {
	helm := exec.CommandContext(t.Context(), "helm", append([]string{"template", "sluice", "helm/sluice"}, args...)...)
	helm.Stderr = t.Output()
	out, err := helm.Output()
	must(t, err)
	objects := map[string]gjson.Result{}
	for document := range strings.SplitSeq(string(out), "\n---\n") {
		content, err := yaml.YAMLToJSON([]byte(document))
		must(t, err)
		object := gjson.ParseBytes(content)
		objects[object.Get("kind").Str+"/"+object.Get("metadata.name").Str] = object
	}
	return objects
}

func chartLayout(t *testing.T, objects map[string]gjson.Result) layout {
	config := filepath.Join(t.TempDir(), "sluice.yaml")
	must(t, os.WriteFile(config, []byte(objects["ConfigMap/sluice"].Get(`data.sluice\.yaml`).Str), 0o600))
	pod := objects["Deployment/sluice"].Get("spec.template.spec")
	seconds := pod.Get("terminationGracePeriodSeconds").Int() - pod.Get("containers.0.lifecycle.preStop.sleep.seconds").Int()
	ollama := objects["Deployment/sluice-ollama"].Get("spec.template.spec.containers.0")
	return layout{"helm", config, podContainer(pod.Get("containers.0")), podContainer(ollama), time.Duration(seconds) * time.Second}
}

// testCompanyValues has the binary load the config and environment that the chart's options give.
func testCompanyValues(t *testing.T, binary string) {
	if !hasHelm() {
		t.Skip("helm is not installed")
	}
	objects := render(t, "--values", "testdata/company.yaml")
	l := chartLayout(t, objects)
	out, err := l.sluice.command(t, []string{binary, "config"}, strings.NewReplacer("/etc/sluice/sluice.yaml", l.config)).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	content, err := yaml.YAMLToJSON(out)
	must(t, err)
	for path, want := range map[string]string{
		"store.url": "(hidden)", "audit.path": "", "audit.payloads": "/payloads", "routing.judge": "embedded", "redact.hint": "false",
		"limits.max_body_bytes": "67108864", "limits.shutdown_grace": "5m0s", "teams.hr.monthly_budget": "200",
	} {
		if got := gjson.GetBytes(content, path).String(); got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
	if l.grace <= 5*time.Minute {
		t.Errorf("sluice gets %v to stop", l.grace)
	}
	monitor, service := objects["ServiceMonitor/sluice"].Get("spec"), objects["Service/sluice"]
	if monitor.Get("selector.matchLabels").Raw != service.Get("metadata.labels").Raw ||
		service.Get(`spec.ports.#(name=="`+monitor.Get("endpoints.0.port").Str+`").port`).Int() != 8403 {
		t.Errorf("the ServiceMonitor %s does not find the metrics of %s", monitor, service)
	}
	for name := range objects {
		if strings.Contains(name, "ollama") {
			t.Errorf("%s is there without Ollama", name)
		}
	}
}
