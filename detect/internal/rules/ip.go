package rules

import (
	"net/netip"
	"slices"
	"strings"
)

// impersonal holds the reserved ranges that netip has no test for, and the well-known resolvers.
var impersonal = func() (ranges []netip.Prefix) {
	for text := range strings.FieldsSeq(`0.0.0.0/8 100.64.0.0/10 192.0.0.0/24 192.0.2.0/24 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4
		8.8.8.8/32 8.8.4.4/32 1.1.1.1/32 1.0.0.1/32 9.9.9.9/32 1.2.3.4/32 2001:db8::/32 3fff::/20 2001:4860:4860::/48 2606:4700:4700::/48`) {
		ranges = append(ranges, netip.MustParsePrefix(text))
	}
	return ranges
}()

func isPublic(ip netip.Addr) bool {
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && !slices.ContainsFunc(impersonal, func(p netip.Prefix) bool { return p.Contains(ip) })
}

func (s *scanner) ipv4(n *number) (kind, rule string) {
	a, b, c, d := n.value(0), n.value(1), n.value(2), n.value(3)
	network := d == 0 && (c == 0 || s.at(n.stop()) == '/')
	if network || !isPublic(netip.AddrFrom4([4]byte{byte(a), byte(b), byte(c), byte(d)})) || s.isDottedLabel(n) {
		return "", ""
	}
	return kindIP, "ipv4"
}

// isDottedLabel reports whether a dotted quad is a version, a section number or an object identifier.
func (s *scanner) isDottedLabel(n *number) bool {
	a, b, c, d := n.value(0), n.value(1), n.value(2), n.value(3)
	smallParts := max(a, b, c, d) < 32 || a < 20 && (b < 10 && d < 10 || b < 20 && c < 10)
	switch {
	case s.at(n.start-1) == '.', s.oneOf(n.start-1, " -") && s.is(n.start-2, digit) && a < 10: // the tail of a longer one
		return true
	case n.attached && (smallParts || b == 0): // Chrome/120.0.60.71
		return true
	case smallParts && s.cue(n.start) != cueIP:
		return true
	}
	return containsAny(s.before(n.start, 12), "version", "==", ">=") && !s.oneOf(n.start-1, quotes)
}

// ipv6 checks the run of hex digits and colons around colon.
func (s *scanner) ipv6(colon int) {
	start, end := s.back(colon, 5, hexDigit, ""), s.skip(colon, 64, hexDigit, ":")
	if colon-start != 4 || s.is(start-1, alnum) {
		return
	}
	s.read.ip = end
	text := s.text[start:end]
	if !strings.HasSuffix(text, "::") {
		text = strings.TrimSuffix(text, ":")
	}
	// In the short form, only the range in use today tells an address from C++ or a Python slice.
	short := strings.Contains(text, "::") && among(text[0], "23") && count(text, hexDigit) > 8
	if s.is(end, alnum) || !short && strings.Count(text, ":") != 7 {
		return
	}
	if ip, err := netip.ParseAddr(text); err == nil && isPublic(ip) {
		s.claim(kindIP, start, start+len(text), "ipv6")
	}
}

// isDottedQuad reports whether n has the shape of an IPv4 address.
func (n *number) isDottedQuad() bool {
	return n.groups == 4 && n.joinedBy(".") && max(n.value(0), n.value(1), n.value(2), n.value(3)) < 256 && !n.plus && n.buf[0] != '0'
}
