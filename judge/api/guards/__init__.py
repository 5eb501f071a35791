"""What a request passes before its route. Plain ASGI, since every grade pays for it."""
