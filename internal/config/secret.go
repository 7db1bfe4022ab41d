package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// A Secret is a string that is hidden when the configuration is printed.
type Secret string

const hidden = "(hidden)"

// MarshalText hides the secret.
func (s Secret) MarshalText() ([]byte, error) {
	if s == "" {
		return nil, nil
	}
	return []byte(hidden), nil
}

var (
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	variableUse  = regexp.MustCompile(`\$\{[A-Za-z_].*\}|\$\([A-Z_][A-Z0-9_]*\)|(^| )\$[A-Z_][A-Z0-9_]*$`)
)

// checkSecret refuses a placeholder given in place of a secret. As a client's key or a token, anyone could guess it.
func checkSecret(text, path string) error {
	switch {
	case text == hidden:
		return fmt.Errorf("%s is %s, as `sluice config` prints it; write the real value, or remove it", path, hidden)
	case variableUse.MatchString(text):
		return fmt.Errorf("%s names a variable, and sluice expands none; use api_key_env or key_env, or set it with a SLUICE_ variable", path)
	}
	return nil
}

// readKeys fetches the keys that the configuration points to.
func (c *Config) readKeys(env map[string]string) error {
	var p problems
	for name, provider := range c.Providers {
		if err := cmp.Or(provider.readKey(env), provider.readMoreKeys(env), provider.readCloudKey(env)); err != nil {
			p.add("providers.%s.%w", name, err)
		}
		for header, value := range provider.Headers {
			provider.Headers[header] = trimmed(value)
		}
		c.Providers[name] = provider
	}
	c.readClientKeys(&p, env)
	return p.join()
}

// readKey fills in APIKey. Its errors begin with the field at fault.
func (p *Provider) readKey(env map[string]string) error {
	field := "api_key"
	switch {
	case p.APIKey != "":
	case p.APIKeyFile != "":
		content, err := readText(p.APIKeyFile)
		if err != nil {
			return fmt.Errorf("api_key_file: %w", err)
		}
		if field, p.APIKey = "api_key_file", trimmed(content); p.APIKey == "" {
			return fmt.Errorf("api_key_file: %s is empty", p.APIKeyFile)
		}
	case p.APIKeyEnv != "":
		value, isSet := env[p.APIKeyEnv]
		if !isSet && !variableName.MatchString(p.APIKeyEnv) { // this may be the key itself, which the usual error would print
			return errors.New("api_key_env must be a variable's name, such as OPENAI_API_KEY, with no $; the key itself goes in api_key")
		}
		field, p.APIKey = "api_key_env", Secret(value)
	}
	if p.APIKey = trimmed(p.APIKey); strings.ContainsFunc(string(p.APIKey), unicode.IsControl) {
		return fmt.Errorf("%s gives more than one line; it must give the key alone", field)
	}
	return nil
}

// readMoreKeys leaves the first of all keys in APIKey, and the others in APIKeys.
func (p *Provider) readMoreKeys(env map[string]string) error {
	keys := p.APIKeys
	for i, name := range p.APIKeyEnvs {
		if !variableName.MatchString(name) || env[name] == "" { // it is not printed, as it may be the key
			return fmt.Errorf("api_key_envs[%d] must be the name of a variable that is set", i)
		}
		keys = append(keys, Secret(env[name]))
	}
	p.APIKeys = nil
	for _, key := range keys {
		switch key = trimmed(key); {
		case strings.ContainsFunc(string(key), unicode.IsControl):
			return errors.New("api_keys or api_key_envs gives more than one line for a key")
		case p.APIKey == "":
			p.APIKey = key
		case key != "":
			p.APIKeys = append(p.APIKeys, key)
		}
	}
	return nil
}

func trimmed[S ~string](s S) Secret { return Secret(strings.TrimSpace(string(s))) }
