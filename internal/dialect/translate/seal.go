package translate

import (
	"encoding/base64"
	"encoding/json"
	"strings"
)

// OwnSignature marks reasoning that sluice translated, or that a local model wrote.
//
// For a model that wants its reasoning back, the signature goes on as ":MODEL:SEALS", both in base64. The client
// returns it with the conversation, so any replica can give that model, and no other, what it wants.
const OwnSignature = "sluice"

// IsOwnSignature reports whether sluice wrote a signature.
func IsOwnSignature(signature string) bool {
	return signature == OwnSignature || strings.HasPrefix(signature, OwnSignature+":")
}

// Signature returns the signature of a block of reasoning.
func (a *Answer) Signature(b *Block) string {
	if a.Request.Signer == "" {
		return OwnSignature
	}
	encode := base64.RawURLEncoding.EncodeToString
	signature := OwnSignature + ":" + encode([]byte(a.Request.Signer))
	if len(b.seals) > 0 {
		signature += ":" + encode(Encode(b.seals))
	}
	return signature
}

// Seal keeps a provider's signature, which is a JSON object, with the latest reasoning.
func (a *Answer) Seal(seal []byte) {
	if a.Request.Signer == "" {
		return
	}
	if n := len(a.Blocks); n == 0 || a.Blocks[n-1].Kind != ReasoningBlock {
		a.newBlock(ReasoningBlock)
	}
	b := a.Blocks[len(a.Blocks)-1]
	b.seals, a.size = append(b.seals, seal), a.size+len(seal)
}

// Signer returns the model that one of sluice's signatures names, if any, and whether the signature holds seals.
func Signer(signature string) (model string, sealed bool) {
	_, rest, _ := strings.Cut(signature, ":")
	encoded, _, sealed := strings.Cut(rest, ":")
	name, _ := base64.RawURLEncoding.DecodeString(encoded) // a damaged name matches no model
	return string(name), sealed
}

// Seals returns the seals in one of sluice's signatures, if they are the target's own.
func (r *Request) Seals(signature string) (seals []json.RawMessage) {
	if model, sealed := Signer(signature); !sealed || model != r.Target.Name {
		return nil
	}
	list, err := base64.RawURLEncoding.DecodeString(signature[strings.LastIndexByte(signature, ':')+1:])
	if err != nil || json.Unmarshal(list, &seals) != nil {
		return nil // the call then goes as one from another model's history
	}
	return seals
}
