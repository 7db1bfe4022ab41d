package nn

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/sluice-proxy/sluice/internal/seeded"
)

func randoms[T int16 | int32 | byte](r *rand.Rand, n int, limit int32) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(r.Int32N(2*limit) - limit)
	}
	return values
}

func randomLayer(r *rand.Rand, s shape, limit int32) layer {
	return layer{s, randoms[int32](r, int(s.Outputs), 1<<20), randoms[int16](r, int(s.Outputs*s.Taps*s.Inputs), limit)}
}

// The largest limit overflows the sums and saturates the outputs, where instruction sets are likeliest to differ.
func TestVectorCodeAgreesWithPlainGo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		limit := rapid.SampledFrom([]int32{300, 3000, 32768}).Draw(t, "limit")
		s := shape{16 + 16*r.Int32N(5), 16 + 16*r.Int32N(5), 1 + 2*r.Int32N(2), 1 + r.Int32N(maxDilation), r.IntN(2) == 0, r.IntN(2) == 0}
		if s.Residual {
			s.Outputs = s.Inputs
		}
		l, rows := randomLayer(r, s, limit), 1+r.IntN(20)
		var in, got, want []int16
		copy(padded(&in, rows, l.inputs()), randoms[int16](r, rows*l.inputs(), limit))
		gotRows, wantRows := padded(&got, rows, l.outputs()), padded(&want, rows, l.outputs())
		convolve(&l, got, in, rows)
		convolvePortable(&l, want, in, rows)
		if !slices.Equal(gotRows, wantRows) {
			t.Fatalf("%+v: got %v, want %v", s, gotRows, wantRows)
		}

		table, bags := string(randoms[byte](r, 100*l.outputs(), 128)), make([]Bag, rows)
		for i := range rows * BagSize {
			bags[i/BagSize][i%BagSize] = r.Uint32N(100)
		}
		sumBags(gotRows, table, l.outputs(), bags)
		sumBagsPortable(wantRows, table, l.outputs(), bags)
		if !slices.Equal(gotRows, wantRows) {
			t.Fatalf("sums of %v: got %v, want %v", bags, gotRows, wantRows)
		}
	})
}

func TestEarlierRunsLeaveNoTrace(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	net := Net{width: 16, table: string(randoms[byte](r, 16*50, 128)), layers: []layer{
		randomLayer(r, shape{16, 32, 3, 1, true, false}, 900), randomLayer(r, shape{32, 32, 3, 4, true, true}, 900),
	}}
	var used Scratch
	for range 50 {
		bags := make([]Bag, 1+r.IntN(30))
		for i := range bags {
			bags[i][0] = r.Uint32N(50)
		}
		if got, want := net.Run(&used, bags), net.Run(new(Scratch), bags); !slices.Equal(got.values, want.values) {
			t.Fatalf("%d tokens: got %v, want %v", len(bags), got, want)
		}
	}
}

func BenchmarkConvolve(b *testing.B) {
	l := randomLayer(rand.New(rand.NewPCG(1, 2)), shape{64, 64, 3, 1, true, true}, 900)
	var in, out []int16
	padded(&in, 256, 64)
	padded(&out, 256, 64)
	for name, run := range map[string]func(*layer, []int16, []int16, int){"vector": convolve, "portable": convolvePortable} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run(&l, out, in, 256)
			}
		})
	}
}
