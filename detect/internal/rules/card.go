package rules

func (s *scanner) isCard(n *number, cue meaning, free bool) bool {
	if n.length < 12 || n.length > 19 || n.plus || !n.joinedBy(" -.") && cue != cueCard {
		return false
	}
	digits := n.digits()
	printed := n.is(4, 4, 4, 4) || n.is(4, 6, 5) || n.is(4, 6, 4) || n.is(4, 4, 4, 3) || n.is(4, 4, 4, 4, 3)
	if !luhn(digits) {
		// A card with a typing mistake still gives the real one away.
		return cue == cueCard && (printed && n.length <= 16 || n.groups == 1 && n.length >= 15)
	}
	if cue == cueCard {
		return !n.isUnixTime()
	}
	if printed {
		years := !n.alone && n.gap[0] == ' ' && (isYear(n.value(0)) || isYear(n.value(1)))
		return (!n.attached || s.isPathSegment(n)) && issued(digits) && !years
	}
	// Hardly any card has fewer than 14 digits or more than 16, and many a column of figures does.
	if (n.length < 14 || n.length > 16) && s.at(n.start-1) == ',' && s.is(n.start-2, digit) {
		return false
	}
	return free && issued(digits) && (n.groups == 1 || n.alone && n.length > 12 && n.size[0] >= 4 && n.size[1] >= 4)
}

// issuers holds the card networks' ranges, by the first four digits, and their lengths.
var issuers = []struct{ first, last, shortest, longest int }{
	{4000, 4999, 13, 13}, {4000, 4999, 16, 16}, {4000, 4999, 19, 19}, // Visa
	{5100, 5599, 16, 16}, {2221, 2720, 16, 16}, // Mastercard
	{3400, 3499, 15, 15}, {3700, 3799, 15, 15}, // American Express
	{3000, 3059, 14, 16}, {3600, 3699, 14, 16}, {3800, 3999, 14, 16}, // Diners Club
	{3500, 3599, 16, 16}, {1800, 1800, 15, 15}, {2131, 2131, 15, 15}, // JCB
	{6000, 6999, 16, 16}, {6200, 6299, 16, 19}, {8100, 8299, 16, 16}, // Discover, UnionPay, RuPay
	{5000, 5099, 16, 16}, {5600, 5899, 16, 16}, {5018, 5038, 12, 19}, {6304, 6304, 12, 19}, {6759, 6763, 12, 19}, // Maestro
	{2200, 2204, 16, 16}, {9792, 9792, 16, 16}, // Mir, Troy
}

func issued(digits []byte) bool {
	head := decimal(digits[:4])
	for _, r := range issuers {
		if r.first <= head && head <= r.last && r.shortest <= len(digits) && len(digits) <= r.longest {
			return true
		}
	}
	return false
}
