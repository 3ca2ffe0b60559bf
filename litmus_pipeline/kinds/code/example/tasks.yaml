# id           never changes once asked
# text         what the model is shown; it never changes either
# entry_point  the function or class to define
# tests        hidden: Python that runs after the solution and raises if it is wrong
# reference    hidden, optional: a solution that must pass before anything is sent
# buggy        optional, for a bug-fix task: the code to mend, shown below the text
# rehearsal    optional, published: made-up replies for the simulated route; here a right one, then the usual slip

- id: two-sum
  entry_point: two_sum
  text: >
    Write `two_sum(numbers, target)`. It returns the list `[i, j]`, with `i < j`, of the two positions whose
    numbers add up to `target`. There is exactly one such pair. Numbers may repeat and may be negative.
  tests: |
    assert two_sum([4, 9, 12, 20], 13) == [0, 1]
    assert two_sum([5, 2, 8], 10) == [1, 2], "a position is used once"
    assert two_sum([6, 1, 6], 12) == [0, 2], "duplicates"
    assert two_sum([0, 7, 3, 0], 0) == [0, 3], "zeros"
    assert two_sum([-8, 15, -3, 2], -11) == [0, 2], "negatives"
    assert two_sum([30, 1, -25, 9], 5) == [0, 2], "a number above the target"
  reference: |
    def two_sum(numbers, target):
        position_of = {}
        for position, number in enumerate(numbers):
            if target - number in position_of:
                return [position_of[target - number], position]
            position_of[number] = position
  rehearsal:
    - |
      ```python
      def two_sum(numbers, target):
          for j in range(len(numbers)):
              for i in range(j):
                  if numbers[i] + numbers[j] == target:
                      return [i, j]
      ```
    - |
      ```python
      def two_sum(numbers, target):
          for n in numbers:
              if target - n in numbers and target - n != n:
                  return [numbers.index(n), numbers.index(target - n)]
      ```

- id: valid-parentheses
  entry_point: is_balanced
  text: >
    Write `is_balanced(text)`. The text holds only the characters `()[]{}`. Return `True` if every bracket is
    closed by one of the same kind and in the right order, and `False` otherwise. An empty text is balanced.
  tests: |
    assert is_balanced("") is True, "empty"
    assert is_balanced("()[]{}") is True
    assert is_balanced("{[()()]}[]") is True
    assert is_balanced("(]") is False, "kinds must match"
    assert is_balanced("([)]") is False, "kinds must nest"
    assert is_balanced("}{") is False, "closed before it is opened"
    assert is_balanced("[[]") is False, "left open"
    assert is_balanced("())") is False, "closed twice"
  reference: |
    def is_balanced(text):
        closer_of = {"(": ")", "[": "]", "{": "}"}
        awaited = []
        for bracket in text:
            if bracket in closer_of:
                awaited.append(closer_of[bracket])
            elif not awaited or awaited.pop() != bracket:
                return False
        return not awaited
  rehearsal:
    - |
      Remove matched pairs until none is left.

      ```python
      def is_balanced(text):
          while any(pair in text for pair in ("()", "[]", "{}")):
              text = text.replace("()", "").replace("[]", "").replace("{}", "")
          return text == ""
      ```
    - |
      ```python
      def is_balanced(text):
          depth = 0
          for c in text:
              depth += 1 if c in "([{" else -1
              if depth < 0:
                  return False
          return depth == 0
      ```

- id: merge-intervals
  entry_point: merge_intervals
  text: >
    Write `merge_intervals(intervals)`. It takes a list of `[start, end]` lists in any order, merges those that
    overlap or touch, and returns a list of `[start, end]` lists sorted by start.
  tests: |
    assert merge_intervals([]) == []
    assert merge_intervals([[1, 4], [3, 6], [9, 11]]) == [[1, 6], [9, 11]]
    assert merge_intervals([[2, 5], [5, 7]]) == [[2, 7]], "touching"
    assert merge_intervals([[1, 2], [3, 4]]) == [[1, 2], [3, 4]], "near is not touching"
    assert merge_intervals([[10, 12], [-3, 1], [0, 4]]) == [[-3, 4], [10, 12]], "unsorted"
    assert merge_intervals([[1, 20], [2, 3], [6, 8]]) == [[1, 20]], "one inside another"
  reference: |
    def merge_intervals(intervals):
        joined = []
        for start, end in sorted(intervals):
            if joined and start <= joined[-1][1]:
                joined[-1][1] = max(joined[-1][1], end)
            else:
                joined.append([start, end])
        return joined
  rehearsal:
    - |
      ```python
      def merge_intervals(intervals):
          out = []
          for a, b in intervals:
              hits = [x for x in out if x[0] <= b and a <= x[1]] + [[a, b]]
              out = [x for x in out if x not in hits]
              out.append([min(x[0] for x in hits), max(x[1] for x in hits)])
          return sorted(out)
      ```
    - |
      ```python
      def merge_intervals(intervals):
          out = []
          for a, b in sorted(intervals):
              if out and a < out[-1][1]:
                  out[-1][1] = max(out[-1][1], b)
              else:
                  out.append([a, b])
          return out
      ```

- id: roman-to-integer
  entry_point: roman_to_int
  text: >
    Write `roman_to_int(numeral)`. It takes a valid Roman numeral in capital letters, from I to MMMCMXCIX,
    and returns its value as an integer.
  tests: |
    assert roman_to_int("III") == 3
    assert roman_to_int("MDCLXVI") == 1666
    for numeral, value in {"IV": 4, "IX": 9, "XL": 40, "XC": 90, "CD": 400, "CM": 900}.items():
        assert roman_to_int(numeral) == value, "subtractive pairs"
    assert roman_to_int("MCDXLIV") == 1444, "several pairs"
    assert roman_to_int("MMMCMXCIX") == 3999
  reference: |
    def roman_to_int(numeral):
        worth = dict(zip("IVXLCDM", (1, 5, 10, 50, 100, 500, 1000)))
        values = [worth[letter] for letter in numeral]
        return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0]))
  rehearsal:
    - |
      ```python
      def roman_to_int(numeral):
          table = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
          total = highest = 0
          for c in reversed(numeral):
              highest = max(highest, table[c])
              total += table[c] if table[c] == highest else -table[c]
          return total
      ```
    - |
      ```python
      def roman_to_int(numeral):
          table = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
          return sum(table[c] for c in numeral)
      ```

- id: longest-common-subsequence
  entry_point: lcs_length
  text: >
    Write `lcs_length(a, b)`. It returns the length of the longest common subsequence of two strings, each of
    up to 200 characters.
  tests: |
    assert lcs_length("", "plum") == 0
    assert lcs_length("plum", "plum") == 4
    assert lcs_length("fig", "date") == 0
    assert lcs_length("lantern", "later") == 5, "a subsequence may have gaps"
    assert lcs_length("abc", "cba") == 1, "order matters"
    assert lcs_length("zabcd", "abcdz") == 4, "the first match is not always the best"
    assert lcs_length("ab" * 100, "ba" * 100) == 199, "long strings"
  reference: |
    def lcs_length(a, b):
        above = [0] * (len(b) + 1)
        for letter in a:
            row = [0]
            for column, other in enumerate(b):
                row.append(above[column] + 1 if letter == other else max(row[-1], above[column + 1]))
            above = row
        return above[-1]
  rehearsal:
    - |
      ```python
      def lcs_length(a, b):
          dp = [[0] * (len(b) + 1) for _ in range(len(a) + 1)]
          for i in range(len(a)):
              for j in range(len(b)):
                  dp[i + 1][j + 1] = max(dp[i][j] + (a[i] == b[j]), dp[i][j + 1], dp[i + 1][j])
          return dp[-1][-1]
      ```
    - |
      ```python
      from difflib import SequenceMatcher

      def lcs_length(a, b):
          return SequenceMatcher(None, a, b, autojunk=False).find_longest_match().size
      ```

- id: flatten-dict
  entry_point: flatten
  text: >
    Write `flatten(data)`. It takes a nested dict with string keys and returns a flat dict whose keys are the
    paths joined by dots: `{"a": {"b": 1}}` gives `{"a.b": 1}`. Every value that is not a dict is a leaf and is
    kept as it is. An empty dict adds no key.
  tests: |
    assert flatten({}) == {}
    assert flatten({"x": 1, "y": {"z": 2}}) == {"x": 1, "y.z": 2}
    assert flatten({"p": {"q": {"r": {"s": 3}}, "t": 4}}) == {"p.q.r.s": 3, "p.t": 4}, "the whole path"
    assert flatten({"k": [1, {"m": 2}]}) == {"k": [1, {"m": 2}]}, "a list is a leaf"
    assert flatten({"n": {"none": None, "zero": 0}}) == {"n.none": None, "n.zero": 0}, "false values are leaves"
    assert flatten({"empty": {}, "w": "word"}) == {"w": "word"}
  reference: |
    def flatten(data):
        flat = {}
        for key, value in data.items():
            if isinstance(value, dict):
                flat.update({f"{key}.{path}": leaf for path, leaf in flatten(value).items()})
            else:
                flat[key] = value
        return flat
  rehearsal:
    - |
      ```python
      def flatten(data):
          def walk(node, path):
              if not isinstance(node, dict):
                  yield ".".join(path), node
                  return
              for k in node:
                  yield from walk(node[k], path + [k])

          return dict(walk(data, []))
      ```
    - |
      ```python
      def flatten(data, prefix=""):
          out = {}
          for k, v in data.items():
              if isinstance(v, dict):
                  out.update(flatten(v, k + "."))
              else:
                  out[prefix + k] = v
          return out
      ```

- id: top-k-words
  entry_point: top_words
  text: >
    Write `top_words(text, k)`. Words are separated by whitespace and are case-sensitive. Return a list of the
    `k` most frequent words, the most frequent first, or of all words if there are fewer. Break ties
    alphabetically, as Python compares strings.
  tests: |
    assert top_words("sun rain sun wind sun rain", 2) == ["sun", "rain"]
    assert top_words("pear fig apple fig pear apple kiwi", 3) == ["apple", "fig", "pear"], "alphabetical ties"
    assert top_words("Tea tea tea Tea Tea milk", 2) == ["Tea", "tea"], "case-sensitive"
    assert top_words("up  down\nup\tleft", 9) == ["up", "down", "left"], "any whitespace"
    assert top_words("", 3) == []
    assert top_words("one two", 0) == []
  reference: |
    from collections import Counter

    def top_words(text, k):
        tally = Counter(text.split())
        return sorted(tally, key=lambda word: (-tally[word], word))[:k]
  rehearsal:
    - |
      Sorting is stable, so sort by spelling first.

      ```python
      def top_words(text, k):
          words = text.split()
          return sorted(sorted(set(words)), key=words.count, reverse=True)[:k]
      ```
    - |
      ```python
      import collections

      def top_words(text, k):
          return [w for w, _ in collections.Counter(text.split()).most_common(k)]
      ```

- id: token-bucket
  entry_point: TokenBucket
  text: >
    Write a class `TokenBucket(capacity, rate, clock)`. `clock()` returns the time in seconds. The bucket starts
    full and refills continuously at `rate` tokens a second, never above `capacity`. Its method `allow(tokens=1)`
    takes that many tokens and returns `True` if they are there; otherwise it takes none and returns `False`.
  tests: |
    moment = [500.0]
    bucket = TokenBucket(3, 2, lambda: moment[0])
    assert [bucket.allow() for _ in range(4)] == [True, True, True, False], "it starts full"
    moment[0] += 0.25
    assert not bucket.allow(), "half a token is not enough"
    moment[0] += 0.25
    assert bucket.allow(), "fractions of a token add up"
    assert not bucket.allow(), "time is counted once"
    moment[0] += 1000
    assert not bucket.allow(4), "it never holds more than its capacity"
    assert bucket.allow(3), "a refusal takes nothing"
    assert not bucket.allow()
  reference: |
    class TokenBucket:
        def __init__(self, capacity, rate, clock):
            self.capacity, self.rate, self.clock = capacity, rate, clock
            self.level, self.filled_at = capacity, clock()

        def allow(self, tokens=1):
            now = self.clock()
            self.level = min(self.capacity, self.level + (now - self.filled_at) * self.rate)
            self.filled_at = now
            if tokens > self.level:
                return False
            self.level -= tokens
            return True
  rehearsal:
    - |
      ```python
      class TokenBucket:
          def __init__(self, capacity, rate, clock):
              self.size, self.speed, self.time = capacity, rate, clock
              self.used, self.last = 0, clock()

          def allow(self, tokens=1):
              t = self.time()
              self.used, self.last = max(0, self.used - (t - self.last) * self.speed), t
              ok = self.used + tokens <= self.size
              self.used += tokens if ok else 0
              return ok
      ```
    - |
      ```python
      class TokenBucket:
          def __init__(self, capacity, rate, clock):
              self.left, self.speed, self.time, self.last = capacity, rate, clock, clock()

          def allow(self, tokens=1):
              t = self.time()
              self.left, self.last = self.left + (t - self.last) * self.speed, t
              ok = tokens <= self.left
              self.left -= tokens if ok else 0
              return ok
      ```

- id: csv-line
  entry_point: parse_csv_line
  text: >
    Write `parse_csv_line(line)` without the `csv` module. It splits one line of CSV at its commas and returns the
    fields as a list of strings. A field may be enclosed in double quotes; inside them a comma is part of the field,
    and two double quotes stand for one. Spaces and empty fields are kept.
  tests: |
    assert parse_csv_line("red,green,blue") == ["red", "green", "blue"]
    assert parse_csv_line(",x,,") == ["", "x", "", ""], "empty fields"
    assert parse_csv_line("a, b ") == ["a", " b "], "spaces stay"
    assert parse_csv_line('7,"Porto, Portugal",9') == ["7", "Porto, Portugal", "9"], "a quoted comma"
    assert parse_csv_line('"she said ""no""",1') == ['she said "no"', "1"], "doubled quotes"
    assert parse_csv_line('"",""""') == ["", '"'], "nothing but quotes"
  reference: |
    def parse_csv_line(line):
        fields, inside, previous = [""], False, ""
        for character in line:
            if character == '"':
                if not inside and previous == '"':
                    fields[-1] += '"'
                inside = not inside
            elif character == "," and not inside:
                fields.append("")
            else:
                fields[-1] += character
            previous = character
        return fields
  rehearsal:
    - |
      ```python
      import re

      def parse_csv_line(line):
          found = re.findall(r'(?:"((?:[^"]|"")*)"|([^,]*)),', line + ",")
          return [quoted.replace('""', '"') or plain for quoted, plain in found]
      ```
    - |
      ```python
      def parse_csv_line(line):
          out, quoted = [""], False
          for c in line:
              if c == '"':
                  quoted = not quoted
              elif c == "," and not quoted:
                  out.append("")
              else:
                  out[-1] += c
          return out
      ```
