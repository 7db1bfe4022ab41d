package config

import (
	"strings"
	"testing"
)

func TestWeakerThan(t *testing.T) {
	for _, tt := range []struct{ was, now, want string }{
		{"auth: {keys: [k]}\nadmin: {token: t}", "", "admin.token auth.keys"},
		{"auth: {keys: [{key: k, daily_budget: 5}]}", "auth: {keys: [{key: k}]}", "auth.keys"},
		{"auth: {keys: [k, revoked]}", "auth: {keys: [k]}", ""},
		{"privacy: {rules: {keywords: {S3: [a, b]}}}", "privacy: {rules: {keywords: {S3: [a]}}}", "privacy.rules.keywords.S3"},
		{"privacy: {kinds: {EMAIL: S3}, unscannable: block}", "", "privacy.kinds.EMAIL privacy.unscannable"},
		{"routers: [{when: 'chars > 9', block: true}]", "governor: {commands: flag}", "governor.commands routers"},
		{"", "auth: {keys: [k]}\nprivacy: {kinds: {EMAIL: S3}}\nrouting: {bias: 0.1}", ""},
	} {
		if got := strings.Join(load(t, tt.now).WeakerThan(load(t, tt.was)), " "); got != tt.want {
			t.Errorf("from %q to %q: got %q, want %q", tt.was, tt.now, got, tt.want)
		}
	}
}
