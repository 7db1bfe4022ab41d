package redact_test

import (
	"fmt"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/redact"
)

func Example() {
	vault := redact.NewVault([]byte("a key that all replicas share"), "")
	hidden := vault.Redact("Write to ada@example.org", []detect.Finding{{Kind: detect.Email, Start: 9, End: 24}})
	fmt.Println(hidden)

	stream := redact.Restorer{Vault: vault}
	fmt.Printf("%q\n", stream.Push(hidden[:15]))
	fmt.Printf("%q\n", stream.Push(hidden[15:])+stream.Flush())
	// Output:
	// Write to [REDACTED:EMAIL:qykzv6]
	// "Write to "
	// "ada@example.org"
}
