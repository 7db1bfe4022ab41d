package config

import "testing"

func TestEveryKindOfKeyCountsOnAnOpenListener(t *testing.T) {
	for name, tt := range map[string]struct {
		provider        Provider
		hasKey, refused bool
	}{
		"none":         {Provider{BaseURL: "https://a.example/v1?api-version=1"}, false, false},
		"api_key":      {Provider{APIKey: "k"}, true, true},
		"user:pass@":   {Provider{BaseURL: "https://user:pass@a.example/v1"}, true, true},
		"known header": {Provider{Headers: map[string]Secret{"X-Api-Key": "k"}}, true, true},
		"other header": {Provider{Headers: map[string]Secret{"X-Gateway": "k"}}, false, true},
		"query":        {Provider{BaseURL: "https://a.example/v1?key=k"}, false, true},
	} {
		c := Config{Providers: map[string]Provider{"p": tt.provider}}
		if err := c.CheckExposure("0.0.0.0:8402"); (err != nil) != tt.refused || tt.provider.HasKey() != tt.hasKey {
			t.Errorf("%s: HasKey is %v, and the check gives %v", name, tt.provider.HasKey(), err)
		}
	}
}
