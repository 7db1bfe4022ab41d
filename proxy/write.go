package proxy

import "time"

// begin writes the answer's status and headers.
func (x *exchange) begin(status int) {
	x.record.Status = status
	x.extendDeadline()
	x.w.WriteHeader(status)
}

func (x *exchange) write(b []byte) error {
	x.extendDeadline() // the answer's end is a write too
	if len(b) == 0 {
		return nil
	}
	if x.record.FirstToken == 0 {
		x.record.FirstToken = time.Since(x.record.Time)
	}
	if _, err := x.w.Write(b); err != nil {
		return errBroken
	}
	return nil
}

// extendDeadline gives the client its time for the next write. Moving a deadline
// for every event would cost more than the event.
func (x *exchange) extendDeadline() {
	limit := time.Duration(x.Config.Limits.ClientTimeout)
	if time.Until(x.deadline) < limit {
		x.deadline = time.Now().Add(limit + limit/8)
		_ = x.control.SetWriteDeadline(x.deadline) // a server without deadlines keeps its own limits
	}
}

// pauseDeadline keeps a wait for the provider from counting against the client.
// In HTTP/2 a deadline that passes resets the stream, even with no write under way.
func (x *exchange) pauseDeadline() {
	if x.r.ProtoMajor > 1 && !x.deadline.IsZero() {
		x.deadline = time.Time{}
		_ = x.control.SetWriteDeadline(x.deadline) // as above
	}
}
