package engine

// MarkerKey returns the key that markers are made with. The audit log derives its own from it.
func (e *Engine) MarkerKey() []byte { return e.key }
