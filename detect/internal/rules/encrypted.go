package rules

import "strings"

// Encrypted values are made to be committed and shared, so the scanner passes over them.

// encryptedValue passes over what follows the opening of sops' ENC[…], jasypt's ENC(…), Spring's {cipher} or Vault's vault:v1:.
func (s *scanner) encryptedValue(_, end int) {
	if last := s.skip(end, unbounded, alnum, "+/=_,:"); classOf(s.text[end:last])&letter != 0 {
		s.claimed = last
	}
}

// ansibleVault passes over the header that starts at start and the lines of hex below it.
func (s *scanner) ansibleVault(start, _ int) {
	s.claimed = s.skip(start, 64, alnum, "_;.")
	for {
		first := s.skip(s.claimed, 64, space, "")
		end := s.skip(first, 80, hexDigit, "")
		full := end-first > 19 // longer than a card number
		if end == first || s.is(end, alnum) || !full && (end-first)%2 != 0 || !s.oneOf(end, "\r\n\"'") {
			return
		}
		if s.claimed = end; !full {
			return
		}
	}
}

// sealedSecret passes over the entries after "encryptedData", as long as they are ciphertext.
func (s *scanner) sealedSecret(_, end int) {
	for {
		name := s.skip(end, 80, space, `":{,'`)
		colon := s.skip(name, 253, alnum, `._-"`)
		first := s.skip(colon+1, 80, space, `"'>|-`)
		end = s.skip(first, unbounded, alnum, "+/=")
		// The ciphertext opens with the length of an RSA block, 512 or 256.
		if s.at(colon) != ':' || end-first < 24 || !hasAnyPrefix(s.text[first:], "Ag", "AQ") {
			return
		}
		end = s.skip(end, 3, 0, ".")
		s.claimed = end
	}
}

// isCiphertext reports whether text opens as an encrypted value does.
func isCiphertext(text string) bool {
	sealed := len(text) >= 300 && strings.HasPrefix(text, "Ag") && among(text[2], "ABCD") && only(text, alnum, "+/=")
	return sealed || hasAnyPrefix(text, "ENC[", "ENC(", "{cipher}", "$ANSIBLE_VAULT", "!vault", "vault:")
}
