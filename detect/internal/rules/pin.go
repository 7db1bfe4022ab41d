package rules

// pin checks for "my PIN is 4821". Six digits after "PIN code" are an Indian postcode.
func (s *scanner) pin(start, end int, v value) {
	if v.text == "" {
		for _, link := range []string{" is ", " code is ", " number is ", " was ", "码是"} {
			if s.follows(end, link) {
				v = s.value(end + len(link))
			}
		}
	}
	if !only(v.text, digit, "") || len(v.text) < 4 || len(v.text) > 8 {
		return
	}
	if len(v.text) != 6 && s.owned(start) || containsAny(s.before(start, 24), "card", "atm", "bank") {
		s.add(kindPassword, v.start, v.end, "pin")
	} else {
		s.add(kindSecret, v.start, v.end, "pin")
	}
}
