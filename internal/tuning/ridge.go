package tuning

import "slices"

// ridge returns the weights that predict gains from rows, less their mean, under a penalty on the weights' squares.
// It solves for one coefficient a row by conjugate gradients, which needs only products with the sparse rows.
func ridge(rows [][]input, gains []float64, penalty float64) []float64 {
	const mostRounds, tolerance = 200, 1e-5
	weights := make([]float64, allInputs)
	combine := func(coefficients []float64) {
		clear(weights)
		for i, row := range rows {
			for _, in := range row {
				weights[in.at] += coefficients[i] * float64(in.value)
			}
		}
	}
	residual := centre(slices.Clone(gains))
	solution, direction, product := make([]float64, len(rows)), slices.Clone(residual), make([]float64, len(rows))
	left := dot(residual, residual)
	for round, goal := 0, left*tolerance; round < mostRounds && left > goal; round++ {
		combine(direction)
		for i, row := range rows {
			product[i] = predict(weights, row) + penalty*direction[i]
		}
		step := left / dot(direction, centre(product))
		for i := range rows {
			solution[i] += step * direction[i]
			residual[i] -= step * product[i]
		}
		before := left
		left = dot(residual, residual)
		for i := range rows {
			direction[i] = residual[i] + left/before*direction[i]
		}
	}
	combine(solution)
	return weights
}

func predict(weights []float64, row []input) (sum float64) {
	for _, in := range row {
		sum += weights[in.at] * float64(in.value)
	}
	return sum
}

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

func mean(values []float64) (sum float64) {
	for _, x := range values {
		sum += x
	}
	return sum / float64(len(values))
}

// centre subtracts their mean from values, in place.
func centre(values []float64) []float64 {
	middle := mean(values)
	for i := range values {
		values[i] -= middle
	}
	return values
}
