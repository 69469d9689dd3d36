EditState = None
