"""Full boards of Territorial, as FEN."""

NAMED = "4p3/1p1N4/2p1qNp1/PrPrP3/1B3PpP/1nPbRbQk/1RpBp1pP/n1P1K3"  # Black wins 37-48
UNNAMED = "4x3/1x1X4/2x1qXx1/XxXxX3/1X3XxX/1xXxXxQk/1XxXx1xX/x1X1K3"
TURNED = "x3X3/1XxXx1x1/XxX1Xx2/1Xx1x1X1/KxX1Xq1x/2xX1X2/1xQx1x2/1XkX4"
IMPOSSIBLE = "4p3/1p1N4/2p1qNp1/PrPrP3/1B3PpP/1nPbRbQk/1RpBp1pP/n3K2P"  # a white pawn has no anchor
