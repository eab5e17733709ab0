import os


def title(name):
    return "Shop: %s" % name


def price(amount):
    return "%d cents" % amount


def row(cells):
    return "row %s" % cells


def label(name, unit: str, count):
    return name + " " + unit + str(count)


def root(path):
    return os.path.dirname(os.path.dirname(path))


def never_called(name):
    return "Bye, %s" % name


print(title("tea"), price(2.5), row(("a",)), label("tea", "g", 3), root("/a/b/c"))
