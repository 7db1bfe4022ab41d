package proxy_test

import (
	"net/http"
	"testing"
)

func TestARouterKnowsAModelByEveryName(t *testing.T) {
	names := []string{"gpt-4.1", "openai/gpt-4.1", "gpt-4.1-2025-04-14", "smart", "gpt-4.1-mini"}
	for when, want := range map[string]string{
		`model == "gpt-4.1"`: "xxxx-", `model not in ["gpt-4.1"]`: "----x", `base_model startsWith "gpt-4.1"`: "xxxxx",
		`model == "openai/gpt-4.1"`: "-x---", `model == "gpt-4.1-2025-04-14"`: "--x--", `model == "smart"`: "---x-",
	} {
		r, got := newRig(t, "aliases: {smart: openai/gpt-4.1}\nrouters: [{block: true, when: '"+when+"'}]"), ""
		for _, name := range names {
			got += map[bool]string{true: "x", false: "-"}[r.chat(name, "hi").StatusCode == http.StatusForbidden]
		}
		equal(t, when, got, want)
	}
}
