package dialect

import (
	"strings"

	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// This file is the whole list of what the scan skips.

// isStructural reports whether a member is part of the protocol: an id, an
// enumerated word or a signature. One whose value does not look the part is scanned.
func isStructural(key string, v jsonscan.Value) bool {
	switch key {
	case "model", "role", "type", "status", "phase", "detail", "format", "media_type", "voice", "method",
		"id", "call_id", "tool_call_id", "tool_use_id", "file_id", "container_id", "approval_request_id",
		"previous_response_id", "conversation", "container", "server_label", "server_name", "tool_name", "namespace",
		"fallback_credit_token", "$ref", "$schema":
	default:
		if !isSignature(key) {
			return false
		}
	}
	return isToken(v)
}

// isSetting reports whether a member of the request itself is a switch, or a number that can be no personal value.
func isSetting(key string, v jsonscan.Value) bool {
	const shortestValue = 6 // digits
	switch v.Kind() {
	case jsonscan.Number:
		return isPlainName(key) && (len(v.Raw()) < shortestValue || strings.Contains(v.Raw(), ".") || strings.Contains(key, "seed") || strings.HasPrefix(key, "max_"))
	case jsonscan.Bool, jsonscan.Null:
		return isPlainName(key)
	}
	return false
}

// isStructuralInResult is the shorter list that applies within a tool's result.
// Apps put their own rows there, in which an id or a status is data.
func isStructuralInResult(key string) bool {
	return key == "type" || key == "detail" || key == "media_type" || key == "file_id" || key == "tool_name" || isSignature(key)
}

func isSignature(key string) bool {
	switch key {
	case "signature", "thought_signature", "thoughtSignature", "encrypted_content", "encrypted_index", "encrypted_stdout":
		return true
	}
	return false
}

var tokenBytes = func() (set [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:/+=|#$" {
		set[c] = true
	}
	return set
}()

func isToken(v jsonscan.Value) bool {
	if v.Kind() != jsonscan.String {
		return false
	}
	text := v.Str()
	for i := range len(text) {
		if !tokenBytes[text[i]] {
			return false
		}
	}
	return true
}

// Reasoning that no cloud provider signed is marked for the client, so that it is
// recognised when it comes back as history, and kept from the cloud.
const (
	OwnSignature       = translate.OwnSignature // the signature of a thinking block
	OwnReasoningPrefix = "rs_sluice"            // the start of a reasoning item's id
)

// Signed reports whether a block must return to its provider exactly as it
// came, so that it is touched in neither direction.
func Signed(block jsonscan.Value) bool {
	switch block.Get("type").Str() {
	case "redacted_thinking", "reasoning.encrypted":
		return true
	case "thinking", "reasoning.text", "compaction", "web_search_result", "web_search_result_location":
		for member := range block.All() {
			if text := member.Str(); isSignature(member.Key()) && text != "" && !translate.IsOwnSignature(text) {
				return true
			}
		}
	}
	return false
}

// isOwnThought reports whether a block is reasoning that no provider signed.
func isOwnThought(kind string, block jsonscan.Value) bool {
	if kind != "reasoning" {
		return kind == "thinking" && translate.IsOwnSignature(block.Get("signature").Str())
	}
	if translate.IsOwnSignature(block.Get("encrypted_content").Str()) {
		return true
	}
	// A client that stores nothing at the provider drops ids. A summary alone is of no use to any provider.
	id := block.Get("id").Str()
	return strings.HasPrefix(id, OwnReasoningPrefix) || id == "" && block.Get("encrypted_content").Str() == "" && !block.Get("content").First().Exists()
}

// isForProvider reports whether a member of a remote MCP server's definition is
// a credential that the provider itself is to use. Many servers take their key in the URL.
func isForProvider(key string, parent jsonscan.Value) bool {
	switch key {
	case "authorization", "headers", "server_url":
		return parent.Get("type").Str() == "mcp"
	case "authorization_token", "url":
		return parent.Get("type").Str() == "url"
	}
	return false
}

// isDomainSecrets reports whether a member of a container's network policy holds secrets that the provider is to send for it.
func isDomainSecrets(key string, parent jsonscan.Value) bool {
	return key == "domain_secrets" && parent.Get("type").Str() == "allowlist" && parent.Key() == "network_policy"
}

// withoutURLSignature blanks the signing parameters of a URL that the provider
// is to fetch. They open only that file, and a marker would lock the provider out.
func withoutURLSignature(url string) string {
	base, query, ok := strings.Cut(url, "?")
	if !ok {
		return url
	}
	params := strings.Split(query, "&")
	for i, param := range params {
		name, _, _ := strings.Cut(strings.ToLower(param), "=")
		switch name {
		case "sig", "signature", "awsaccesskeyid", "googleaccessid", "key-pair-id", "policy", "expires":
		default:
			if !strings.HasPrefix(name, "x-amz-") && !strings.HasPrefix(name, "x-goog-") {
				continue
			}
		}
		params[i] = strings.Repeat(" ", len(param))
	}
	return base + "?" + strings.Join(params, "&")
}
