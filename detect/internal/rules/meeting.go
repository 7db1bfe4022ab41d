package rules

// A meeting's passcode is sent to everyone who is invited. It is hidden, but does not keep a request local.

// inInvitation reports whether the password text[start:end] is a meeting's, and not that of an account named beside it.
func (s *scanner) inInvitation(start, end int) bool {
	label := s.lineBefore(s.back(start, 4, space, ""), 40)
	if s.fixed["meeting-code"].within(label) {
		return true
	}
	if s.fixed["personal"].within(label) {
		return false
	}
	return s.fixed["meeting"].within(s.text[s.runesBefore(start, 300):start]) || s.fixed["meeting"].within(s.after(end, 160))
}

// isInvitationCode reports whether v is a code of letters alone, such as Teams makes: "xKpTqa".
func (s *scanner) isInvitationCode(v value) bool {
	return len(v.text) >= 6 && only(v.text, alnum, "") && classOf(v.text[1:])&upper != 0 && s.inInvitation(v.start, v.end)
}
