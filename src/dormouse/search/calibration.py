from dormouse.search.cueing import calibrate

__all__ = ["calibrate"]
