package text

// IsLetter reports whether c is an ASCII letter.
func IsLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

// IsDigit reports whether c is an ASCII digit.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsNameByte reports whether c may stand in the name of a shell variable.
func IsNameByte(c byte) bool { return c == '_' || IsLetter(c) || IsDigit(c) }
