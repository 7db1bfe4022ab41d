package jsonscan

// Nesting follows JSON that arrives in pieces, to tell when it is complete
// without reading it all again after each piece. The zero Nesting is ready.
type Nesting struct {
	depth                            int
	begun, opened, inString, escaped bool
}

// Add takes the next piece.
func (n *Nesting) Add(piece string) {
	for i := range len(piece) {
		c := piece[i]
		n.begun = n.begun || c > ' '
		switch {
		case n.inString:
			n.inString, n.escaped = n.escaped || c != '"', !n.escaped && c == '\\'
		case c == '"':
			n.inString = true
		case c == '{' || c == '[':
			n.depth, n.opened = n.depth+1, true
		case c == '}' || c == ']':
			n.depth--
		}
	}
}

// Begun reports whether anything but white space has arrived.
func (n *Nesting) Begun() bool { return n.begun }

// Closed reports whether an object or array was opened and has been closed.
func (n *Nesting) Closed() bool { return n.opened && n.depth <= 0 }
