subdir('model')
subdir('barriers')
subdir('advice')
subdir('trace')
