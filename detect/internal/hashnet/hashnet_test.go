package hashnet

import (
	"slices"
	"testing"
)

// No linear model can learn this: the class is whether two facts agree.
func agreement() (examples []Example) {
	for i := range uint64(4000) {
		a, b := i&1, i>>1&1
		examples = append(examples, Example{[]Feature{Hash(0, a), Hash(1, b)}, int(a^b) * 3})
	}
	return examples
}

func TestTrainedNetPredicts(t *testing.T) {
	options := Options{Rows: 256, Epochs: 3, Rate: 0.3}
	net := Train(agreement(), options)
	for _, e := range agreement()[:4] {
		// The long list overflows 16-bit sums unless they are taken in batches.
		for _, features := range [][]Feature{e.Features, slices.Repeat(e.Features, 400)} {
			if p := net.Predict(features); p[e.Class] < 0.9 {
				t.Errorf("%d features of class %d give %v", len(features), e.Class, p)
			}
		}
	}
	if Train(agreement(), options) != net {
		t.Error("training twice gives different networks")
	}
}
