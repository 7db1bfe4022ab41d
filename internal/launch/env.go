package launch

import (
	"maps"
	"runtime"
	"slices"
	"strings"
)

// An Env is an environment, by variable.
type Env map[string]string

// ParseEnv reads an environment as os.Environ gives it.
func ParseEnv(pairs []string) Env {
	env := Env{}
	for _, pair := range pairs {
		if name, value, _ := strings.Cut(pair, "="); name != "" {
			if runtime.GOOS == "windows" { // where names have no letter case
				name = strings.ToUpper(name)
			}
			env[name] = value
		}
	}
	return env
}

// List returns the environment as os/exec takes it.
func (e Env) List() []string {
	pairs := make([]string, 0, len(e))
	for _, name := range slices.Sorted(maps.Keys(e)) {
		pairs = append(pairs, name+"="+e[name])
	}
	return pairs
}

// BaseURLs returns the variables that point SDKs at the proxy: the official ones, and those that LangChain and LiteLLM prefer to them.
func BaseURLs(url string) Env {
	return Env{
		"OPENAI_BASE_URL": url + "/v1", "OPENAI_API_BASE": url + "/v1",
		"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_BASE": url, "ANTHROPIC_API_URL": url,
	}
}

// bypassProxies keeps the command from sending its unredacted requests for sluice to an HTTP_PROXY.
func (e Env) bypassProxies() {
	hosts := strings.FieldsFunc(e["NO_PROXY"]+","+e["no_proxy"]+",127.0.0.1,localhost", func(r rune) bool { return r == ',' || r == ' ' })
	if slices.Contains(hosts, "*") { // most programs understand it only when it stands alone
		hosts = []string{"*"}
	}
	slices.Sort(hosts)
	list := strings.Join(slices.Compact(hosts), ",")
	e["NO_PROXY"], e["no_proxy"] = list, list
}
