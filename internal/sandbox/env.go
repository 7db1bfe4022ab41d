package sandbox

import (
	"context"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/launch"
)

// cleanEnv returns the environment without its secrets, except those named in kept, and with the sandbox's own proxy and folders.
func cleanEnv(env launch.Env, kept []string, c *config.Config) launch.Env {
	var (
		secretName = regexp.MustCompile(`(?i)^SLUICE_|SECRET|PASSW|PASSPHRASE|CREDENTIAL|APIKEY|COOKIE|WEBHOOK|CONNECTION_?STRING|` +
			`(KEY|TOKEN)(_|\d|$)|(^|_)(KEYS|PASS|PAT|AUTH|AUTHORIZATION|DSN|JWT|SESSION|HEADERS)(_|$)|_PWD$`)
		// These lead to services outside, which the command cannot reach.
		outside = regexp.MustCompile(`(?i)^(\w*_PROXY|DISPLAY|WAYLAND_DISPLAY|XDG_RUNTIME_DIR|DOCKER_HOST|TMUX)$`)
		login   = regexp.MustCompile(`://[^/\s@]+@`)
	)
	configured := secretsIn(reflect.ValueOf(c))
	clean := launch.Env{}
	for name, value := range env {
		isSecret := secretName.MatchString(name) || login.MatchString(value) || holdsAny(value, configured) || looksSecret(name, value)
		if slices.Contains(kept, name) || !isSecret && !outside.MatchString(name) {
			clean[name] = value
		}
	}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		clean[name] = "http://" + gateAddress
	}
	clean["NODE_USE_ENV_PROXY"], clean["TMPDIR"] = "1", "/tmp"
	return clean
}

// looksSecret asks the built-in detectors, for a key under a name that does not give it away.
func looksSecret(name, value string) bool {
	if strings.HasPrefix(value, "/") && strings.Count(value, "/") > 1 || name == "PWD" || name == "OLDPWD" {
		return false // a path
	}
	found, err := detect.Builtin().Detect(context.Background(), name+"="+value)
	return err != nil || slices.ContainsFunc(found, func(f detect.Finding) bool {
		return f.Kind == detect.Secret || f.Kind == detect.Password || f.Kind == detect.PrivateKey
	})
}

func holdsAny(value string, secrets []string) bool {
	const distinctive = 8 // a shorter one, such as a local server's key "none", turns up by chance
	return slices.ContainsFunc(secrets, func(secret string) bool {
		return strings.TrimSpace(value) == secret || len(secret) >= distinctive && strings.Contains(value, secret)
	})
}

// secretsIn returns every config.Secret in a value, so that a new setting is covered from the start.
func secretsIn(v reflect.Value) (secrets []string) {
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[config.Secret]() && v.Len() > 0 {
			return []string{v.String()}
		}
	case reflect.Pointer:
		return secretsIn(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				secrets = append(secrets, secretsIn(v.Field(i))...)
			}
		}
	case reflect.Slice, reflect.Map:
		for _, element := range v.Seq2() {
			secrets = append(secrets, secretsIn(element)...)
		}
	}
	return secrets
}
