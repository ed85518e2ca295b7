// Package ids makes ids in the form that the protocol uses.
package ids

import "math/rand/v2"

// New returns a random id such as sevt_01Ab…. It is safe in a path, a
// container's name and an image's tag.
func New(prefix string) string { return From(prefix, rand.IntN) }

// From is New with a given source of numbers.
func From(prefix string, intN func(int) int) string {
	const alphabet = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
	id := append(append(make([]byte, 0, len(prefix)+25), prefix...), "_01"...)
	for range 22 {
		id = append(id, alphabet[intN(len(alphabet))])
	}
	return string(id)
}
