package sandbox

import (
	"encoding/binary"
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// Offsets in the kernel's struct seccomp_data. An argument's is that of its low half, which is all that these calls read.
const (
	callNumber     = 0
	architecture   = 4
	firstArgument  = 16
	secondArgument = 24
)

// seccompFilter returns a file with the filter for the ways out that namespaces leave open.
func seccompFilter() (*os.File, error) {
	native, ok := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !ok {
		return nil, fmt.Errorf("it has a system call filter only for amd64 and arm64, and this is %s", runtime.GOARCH)
	}
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	skipUnless := func(comparison uint16, value uint32, count uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | comparison | unix.BPF_K, K: value, Jf: count}
	}
	fail := func(errno unix.Errno) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(errno)}
	}

	// 32-bit and x32 calls have other numbers, and would slip past the rules below.
	const x32 = 0x40000000
	program := []unix.SockFilter{
		load(architecture), {Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: native, Jt: 1}, fail(unix.ENOSYS),
		load(callNumber), skipUnless(unix.BPF_JGE, x32, 1), fail(unix.ENOSYS),
	}
	// The kernel's keyrings hold credentials, and io_uring could open a socket unseen.
	for _, call := range []uint32{unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_IO_URING_SETUP} {
		program = append(program, skipUnless(unix.BPF_JEQ, call, 1), fail(unix.ENOSYS))
	}
	for _, rule := range []struct{ call, argument, value uint32 }{
		// These two type into the terminal, where the user's shell would run the text.
		{unix.SYS_IOCTL, secondArgument, unix.TIOCSTI},
		{unix.SYS_IOCTL, secondArgument, unix.TIOCLINUX},
		// This reaches a virtual machine's host from any network namespace.
		{unix.SYS_SOCKET, firstArgument, unix.AF_VSOCK},
	} {
		program = append(program,
			load(callNumber), skipUnless(unix.BPF_JEQ, rule.call, 3),
			load(rule.argument), skipUnless(unix.BPF_JEQ, rule.value, 1), fail(unix.EPERM))
	}
	program = append(program, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW})

	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer w.Close()
	return r, binary.Write(w, binary.NativeEndian, program) // far less than a pipe holds
}
