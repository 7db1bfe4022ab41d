package complexity

import (
	"crypto/sha256"
	"encoding/hex"
	"sync"

	"github.com/sluice-proxy/sluice/internal/complexity/model"
)

// Task returns the user's latest words that are more than a follow-up, and the classifier's estimate of them.
func Task(c Conversation) (words string, e model.Estimate) {
	messages := c.Messages[max(len(c.Messages)-maxMessages, 0):]
	for range maxTurns {
		earlierWords, earlier := LastWords(messages)
		if earlierWords == "" {
			break
		}
		words, messages = earlierWords, earlier
		if e = model.Model(weights).Estimate(words); e.Classes[model.FollowUp] < 0.5 {
			break
		}
	}
	return words, e
}

// Edition names the classifier's weights, for files that depend on its estimates.
var Edition = sync.OnceValue(func() string {
	sum := sha256.Sum256([]byte(weights))
	return hex.EncodeToString(sum[:8])
})
