package rules

func isSSN(n *number, cue meaning, free bool) bool {
	if n.length != 9 || n.plus {
		return false
	}
	if cue == cueSSN {
		return true
	}
	if !n.is(3, 2, 4) || cue == cuePhone || !free {
		return false
	}
	// Area numbers from 900 on are taxpayer numbers, which deserve the same care.
	return n.value(0) != 0 && n.value(1) != 0 && n.value(2) != 0 && (n.joinedBy("-.") || n.alone && n.joinedBy(" "))
}
