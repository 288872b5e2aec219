class End:
    def __init__(self):
        self.send, self.frames, self.connections, self.drops = None, [], 0, 0

    def connected(self, send):
        self.send = send
        self.connections += 1

    def receive(self, frame):
        self.frames.append(frame)

    def disconnected(self):
        self.drops += 1
