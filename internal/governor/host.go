package governor

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
)

// unknownHost stands for a host that a call does not show.
const unknownHost = "?"

var (
	marker     = shell.Pattern(`(?i)\\?\[?REDACTED:[A-Z_\\]+:[a-z0-9]+\\?\]?`)
	urlPattern = shell.Pattern(`(?i)\b([a-z][a-z0-9+.-]*)://([^\s/?#"'<>` + "`" + `]*)`)
	hostName   = shell.Pattern(`^[a-z0-9_](?:[a-z0-9_.-]*[a-z0-9])?$`)
	bareHost   = shell.Pattern(`(?i)[\w\x00.-]*(?:\.[a-z][a-z0-9-]+|\d+\.\d+\.\d+\.\d+)\b|\blocalhost\b|[0-9a-f]*:[0-9a-f]*:[0-9a-f:]+`)
	wholeURL   = shell.Pattern(`(?i)[a-z]://[^\s"'<>]*`)
)

// Hosts returns the hosts in a short text, in lower case: those of URLs, and bare names and addresses.
func Hosts(text string) []string {
	text = marker().ReplaceAllLiteralString(text, shell.Unknown)
	hosts := urlHosts(text)
	// A name in a URL's user, path or query is not that URL's host.
	for _, bare := range bareHost().FindAllString(wholeURL().ReplaceAllString(text, " "), -1) {
		if _, err := netip.ParseAddr(bare); err == nil || !strings.Contains(bare, ":") {
			hosts = append(hosts, hostOf(strings.TrimLeft(bare, ".-")))
		}
	}
	slices.Sort(hosts)
	return slices.DeleteFunc(slices.Compact(hosts), func(host string) bool { return host == unknownHost })
}

// HostAllowed reports whether a host is one of the patterns, or below one of the form *.suffix.
func HostAllowed(patterns []string, host string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	return host != unknownHost && host != "" && slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = strings.TrimSuffix(strings.ToLower(pattern), ".")
		return pattern == host || strings.HasPrefix(pattern, "*.") && strings.HasSuffix(host, pattern[1:])
	})
}

// hostOf returns the host in a URL or in [user@]host[:port][/path].
func hostOf(address string) string {
	address = strings.ToLower(strings.TrimSpace(address))
	if scheme, rest, ok := strings.Cut(address, "://"); ok && !strings.ContainsAny(scheme, "/?#@") {
		address = rest
	}
	if end := strings.IndexAny(address, "/?#"); end >= 0 {
		address = address[:end]
	}
	if strings.Contains(address, `\`) {
		return unknownHost // clients disagree on where such a host ends
	}
	address = address[strings.LastIndexByte(address, '@')+1:]
	inner, _, _ := strings.Cut(strings.TrimPrefix(address, "["), "]")
	if ip, err := netip.ParseAddr(inner); err == nil && ip.Zone() == "" {
		return inner
	}
	address, _, _ = strings.Cut(address, ":")
	if address = strings.TrimSuffix(address, "."); hostName().MatchString(address) {
		return address
	}
	return unknownHost
}

func urlHosts(text string) []string {
	var hosts []string
	for _, m := range urlPattern().FindAllStringSubmatch(text, -1) {
		if !shell.Among(strings.ToLower(m[1]), "file sqlite unix") {
			hosts = append(hosts, hostOf(strings.TrimRight(m[2], ".,;)!*")))
		}
	}
	return hosts
}

// isRemote reports whether an operand is a URL or host:path, and no drive letter.
func isRemote(operand string) bool {
	colon := strings.IndexByte(operand, ':')
	return (colon > 1 || colon == 1 && operand[:1] == shell.Unknown) && !strings.Contains(operand[:colon], "/")
}
