package nn

// The two inner loops in plain Go. They define what the vector code must compute.

// sumBagsPortable writes, for each bag, the sum of its rows of the table.
func sumBagsPortable(out []int16, table string, width int, bags []Bag) {
	clear(out)
	for b, bag := range bags {
		sums := out[b*width:][:width]
		for _, id := range bag {
			row := table[int(id)*width:][:width]
			for i := range sums {
				sums[i] += int16(int8(row[i]))
			}
		}
	}
}

// convolvePortable applies the layer to each row of in. Both in and out include their padding.
func convolvePortable(l *layer, out, in []int16, rows int) {
	inputs, outputs := l.inputs(), l.outputs()
	for row := range rows {
		weights := l.weights
		for tile := 0; tile < outputs; tile += tileWidth {
			sums := [tileWidth]int32(l.biases[tile:])
			for tap := range int(l.Taps) {
				values := in[l.firstInput()+(row+tap*int(l.Dilation))*inputs:][:inputs]
				for ; len(values) >= 2; values, weights = values[2:], weights[2*tileWidth:] {
					a, b, w := int32(values[0]), int32(values[1]), (*[2 * tileWidth]int16)(weights)
					for o := range sums {
						sums[o] += a*int32(w[2*o]) + b*int32(w[2*o+1])
					}
				}
			}
			at := (padding+row)*outputs + tile
			for o, sum := range sums {
				out[at+o] = max(saturate(sum>>weightShift), l.floor())
				if l.Residual {
					out[at+o] = saturate(int32(out[at+o]) + int32(in[at+o]))
				}
			}
		}
	}
}
