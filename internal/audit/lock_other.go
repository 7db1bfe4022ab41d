//go:build !unix

package audit

// lock does nothing here, so the chain forks if two processes write at the same moment.
func lock(string) (unlock func()) { return func() {} }
