package rules

import "slices"

const maxGroups = 9

// A number is groups of digits as people write them: +1 (555) 010-0199.
type number struct {
	start  int
	plus   bool
	groups int
	size   [maxGroups]int  // the digits in each group
	end    [maxGroups]int  // where each group ends
	gap    [maxGroups]byte // what follows each group: a space, "-", "." or "/"
	paren  int             // the group that ends a bracket, counted from 1
	buf    [40]byte
	length int // of the digits in buf

	// alone says that no further number is joined on by a space, as in a row of figures.
	alone bool
	// attached says that it is the tail of a name, a path or a sum.
	attached bool
}

func (n *number) digits() []byte { return n.buf[:n.length] }

func (n *number) stop() int { return n.end[n.groups-1] }

// is reports whether the groups have these sizes.
func (n *number) is(sizes ...int) bool {
	if n.groups != len(sizes) {
		return false
	}
	for i, size := range sizes {
		if n.size[i] != size {
			return false
		}
	}
	return true
}

// joinedBy reports whether the same one of gaps stands between all groups.
func (n *number) joinedBy(gaps string) bool {
	for _, gap := range n.gap[:n.groups-1] {
		if gap != n.gap[0] || !among(gap, gaps) {
			return false
		}
	}
	return true
}

func (n *number) value(group int) (v int) {
	first := 0
	for _, size := range n.size[:group] {
		first += size
	}
	return decimal(n.buf[first : first+min(n.size[group], 9)])
}

func decimal(digits []byte) (v int) {
	for _, c := range digits {
		v = v*10 + int(c-'0')
	}
	return v
}

// shorten drops the groups after the last space or slash, and reports whether any are left.
func (n *number) shorten() bool {
	for n.groups > 1 {
		n.groups--
		n.length -= n.size[n.groups]
		if gap := n.gap[n.groups-1]; gap == ' ' || gap == '/' {
			n.alone = false
			return true
		}
	}
	return false
}

// isDate reports whether n opens with a year, a month and a day in one of the usual orders.
func (n *number) isDate() bool {
	if n.groups < 3 || n.plus && n.size[0] != 4 || n.gap[0] != n.gap[1] || n.gap[0] == ' ' || n.size[1] > 2 {
		return false
	}
	a, b, c := n.value(0), n.value(1), n.value(2)
	return n.size[0] == 4 && isYear(a) && b <= 12 && c <= 31 || n.size[2] == 4 && isYear(c) && max(a, b) <= 31 && min(a, b) <= 12
}

func (n *number) isYears() bool { return n.is(4, 4) && isYear(n.value(0)) && isYear(n.value(1)) }

func isYear(v int) bool { return 1800 <= v && v < 2100 }

// isDecimal reports whether n holds a lone decimal point. Registrars write phones as +1.4155550100.
func (n *number) isDecimal() bool {
	for i, gap := range n.gap[:n.groups-1] {
		if gap == '.' && (i == 0 || n.gap[i-1] != '.') && (i+2 == n.groups || n.gap[i+1] != '.') {
			registrar := n.plus && n.groups == 2 && n.size[0] <= 2 && n.size[1] >= 9 && n.size[1] <= 10
			return !registrar && !n.is(3, 3, 4) && !n.is(1, 3, 3, 4)
		}
	}
	return false
}

// isCounting reports whether the groups go up in even steps, as in 10-20-30-40.
func (n *number) isCounting() bool {
	for i := 2; i < n.groups; i++ {
		if n.value(i)-n.value(i-1) != n.value(1)-n.value(0) {
			return false
		}
	}
	return n.groups > 3
}

func (n *number) isThousands() bool {
	return n.size[0] <= 3 && n.joinedBy(" .") && !slices.ContainsFunc(n.size[1:n.groups], func(size int) bool { return size != 3 })
}
