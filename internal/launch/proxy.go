package launch

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/proxy"
)

const throwAwayPrefix = "sk-sluice-run-"

// keyVariables names the variable in which each provider's SDKs look for their key.
var keyVariables = map[string]string{"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY"}

// A Proxy serves one command. It has no dashboard and never reloads, so the command cannot change its rules.
type Proxy struct {
	Config  *config.Config
	Summary Summary

	server *proxy.Server
	front  *http.Server
	// throwAway is a key for the command that is worth nothing elsewhere. If the configuration
	// asks for a client key, the throw-away key stands for clientKey.
	throwAway, clientKey string
}

// StartProxy loads the configuration and builds the proxy. It opens no listener.
func StartProxy(sources config.Sources, logTo io.Writer) (*Proxy, error) {
	// The listeners and the certificate in a config file are those of `sluice serve`.
	set := map[string]string{"listen": "127.0.0.1:0", "admin.listen": "", "tls.cert_file": "", "tls.key_file": ""}
	maps.Copy(set, sources.Flags)
	c, err := config.Load(sources)
	if err != nil {
		return nil, err
	}
	if c.Audit.Path == "/dev/stdout" {
		return nil, errors.New("audit.path is standard output, which belongs to the command; name a file, as in SLUICE_AUDIT__PATH=audit.jsonl")
	}
	p := &Proxy{Config: c, throwAway: throwAwayPrefix + rand.Text()}
	if c.Auth.Required() {
		if p.clientKey = usersClientKey(c, ParseEnv(sources.Env)); p.clientKey == "" {
			p.clientKey = runKey(c)
			if set["auth.keys"], err = keysWith(c.Auth.Keys, p.clientKey); err != nil {
				return nil, err
			}
		}
	}
	p.server, err = proxy.New(proxy.Options{
		Presets: sources.Presets, ConfigFile: sources.File, Env: sources.Env, Set: set, Log: logTo, OnRecord: p.Summary.add,
	})
	p.front = &http.Server{Handler: http.HandlerFunc(p.serveHTTP), ReadHeaderTimeout: 30 * time.Second, ErrorLog: log.New(io.Discard, "", 0)}
	return p, err
}

// usersClientKey returns the client key or token that the user has in the environment, so that the run follows their team's rules.
func usersClientKey(c *config.Config, env Env) string {
	if key := strings.TrimSpace(env["SLUICE_KEY"]); key != "" {
		return key
	}
	for _, name := range []string{"OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"} {
		key := strings.TrimSpace(env[name])
		if slices.ContainsFunc(c.Auth.Keys, func(k config.Key) bool { return k.Digest() == sha256.Sum256([]byte(key)) }) {
			return key
		}
	}
	return ""
}

// runKey makes a client key for a user who has none. Markers depend on the client's key,
// so it is the same in each run: a resumed conversation must be sent as it was before.
func runKey(c *config.Config) string {
	secret := c.Redact.Key
	if secret == "" {
		secret, _ = config.StoredMarkerKey() // the proxy warns if there is none
	}
	mac := hmac.New(sha256.New, []byte(cmp.Or(string(secret), rand.Text())))
	mac.Write([]byte("the client key of sluice run"))
	return hex.EncodeToString(mac.Sum(nil))
}

// keysWith returns the value of auth.keys with one more key.
func keysWith(keys []config.Key, added string) (string, error) {
	keys = append(slices.Clone(keys), config.Key{Name: "sluice-run", Key: config.Secret(added)})
	for i, k := range keys { // a Secret is never written out, but its hash does as well
		digest := k.Digest()
		keys[i].Key, keys[i].KeyEnv, keys[i].KeyFile, keys[i].KeyHash = "", "", "", hex.EncodeToString(digest[:])
	}
	list, err := json.Marshal(keys)
	return string(list), err
}

// serveHTTP takes the throw-away key off a request, so that no provider gets it.
func (p *Proxy) serveHTTP(w http.ResponseWriter, r *http.Request) {
	for name, values := range r.Header {
		if config.IsCredential(name) && strings.HasSuffix(values[0], p.throwAway) {
			r.Header.Del(name)
			if p.clientKey != "" {
				r.Header.Set("X-Sluice-Key", p.clientKey)
			}
		}
	}
	p.server.ServeHTTP(w, r)
}

// HasKeyFor reports whether the proxy needs no key from a client that speaks this provider's API.
func (p *Proxy) HasKeyFor(provider string) bool {
	target := p.Config.Providers[cmp.Or(p.Config.DefaultProvider, provider)]
	return target.Local || target.MayHaveKey()
}

// Point aims a command at the proxy, which it reaches at url. Files that the command needs are
// written into folder. A command that is keyless always gets the throw-away key.
func (p *Proxy) Point(c Command, url, folder string, keyless bool) (Command, error) {
	env := maps.Clone(c.Env)
	maps.Copy(env, BaseURLs(url))
	env.bypassProxies()
	for provider, name := range keyVariables {
		// SDKs do not start without a key. But where sluice has none, the command's own sign-in must stay in use.
		if keyless || p.clientKey != "" || env[name] == "" && p.HasKeyFor(provider) {
			env[name] = p.throwAway
		}
	}
	agent, at := FindAgent(c.Args)
	if agent == nil {
		return Command{c.Args, env}, nil
	}
	own, err := agent.point(c.Args[at:], env, url, folder)
	return Command{slices.Concat(c.Args[:at], own), env}, err
}

// Serve answers on a listener until the proxy is closed.
func (p *Proxy) Serve(listener net.Listener) {
	go func() { _ = p.front.Serve(listener) }() // it ends with Close
}

// Close stops the proxy. The command has ended, so requests get only a moment to be recorded.
func (p *Proxy) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if p.front.Shutdown(ctx) != nil {
		p.front.Close()
	}
	return p.server.Close()
}
